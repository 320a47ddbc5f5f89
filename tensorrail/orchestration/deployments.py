"""Register the deployments of prefect.yaml, and run the worker that serves them."""

import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.exceptions import ObjectAlreadyExists
from prefect.states import Crashed

from tensorrail.orchestration.prefect_internals import process_pool_template
from tensorrail.orchestration.programs import call, environment
from tensorrail.orchestration.server import HOME, kept
from tensorrail.orchestration.supervisor import supervised
from tensorrail.workspace.root import root


@contextmanager
def deployed() -> Iterator[subprocess.Popen[str]]:
    """Register every deployment, keeping its schedules, and yield the worker's process."""
    name = _workspace_name()
    os.environ.update(TENSORRAIL_WORKSPACE=name, TENSORRAIL_ROOT=str(root()))
    template = process_pool_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
    # Before the worker starts, or an overdue run could look for a moved workspace in its old place.
    call("python", "-m", "prefect", "--no-prompt", "deploy", "--all")
    command = [sys.executable, "-m", "prefect", "--no-prompt", "worker", "start", "--pool", name, "--limit=1"]
    _close_abandoned_runs(name)
    try:
        with supervised(command, env=environment()) as worker:
            yield worker
    finally:
        _close_abandoned_runs(name)


def _close_abandoned_runs(pool: str) -> None:
    """A run ends with the pool's only worker, but Prefect would show it as running for ever."""
    in_pool = WorkPoolFilter.model_validate({"name": {"any_": [pool]}})
    unfinished = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    )
    with get_client(sync_client=True) as client, suppress(httpx.HTTPError):
        for run in client.read_flow_runs(work_pool_filter=in_pool, flow_run_filter=unfinished):
            client.set_flow_run_state(run.id, Crashed(message="`tensorrail ui` was stopped"), force=True)


def _workspace_name() -> str:
    """A lasting name for the work pool and deployments, so that workspaces can share a server."""
    folder = "-".join(re.findall(r"[a-z0-9]+", root().name.lower().removeprefix("prefect"))) or "workspace"
    return kept(root() / HOME / "name", lambda: f"{folder}-{secrets.token_hex(2)}")
