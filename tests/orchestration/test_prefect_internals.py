"""What tensorrail relies on in Prefect, beyond its documented API."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from tensorrail.orchestration import prefect_internals

ROOT = Path(__file__).resolve().parents[2]

CHECK = """
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.server.api.server import create_app as factory
from prefect.settings import get_current_settings
from tensorrail.orchestration import prefect_internals as ours
import inspect, os, pkgutil

assert pkgutil.resolve_name(ours.SERVER_FACTORY) is ours.create_server
assert all(one.default is not one.empty for one in inspect.signature(factory).parameters.values())
assert "PREFECT__SERVER_EPHEMERAL" in inspect.getsource(factory)
services = get_current_settings().server.services
assert not services.triggers.enabled and not services.event_persister.enabled
assert {"command", "working_dir"} <= ours.process_pool_template()["variables"]["properties"].keys()
for worker in (EventsWorker, APILogWorker):
    assert "timeout" in inspect.signature(worker.drain_all).parameters
ours.send_backlog()
"""


def test_the_server_its_settings_and_the_workers_are_as_we_use_them(tmp_path):
    variables = os.environ | prefect_internals.FOR_ONE_RUN | {"PREFECT_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", CHECK], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_command_of_prefect_yaml_runs_a_flow():
    assert "command: python -m prefect.engine" in (ROOT / "prefect.yaml").read_text()
    engine = Path(importlib.util.find_spec("prefect").origin).with_name("engine.py")
    assert 'if __name__ == "__main__"' in engine.read_text()
