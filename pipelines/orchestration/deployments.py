"""Register the deployments of prefect.yaml, and run the worker that serves them."""

import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from pipelines.orchestration.server import HOME, kept
from pipelines.orchestration.tether import tethered
from pipelines.workspace import ROOT, call, environment


@contextmanager
def deployed() -> Iterator[subprocess.Popen[str]]:
    """Register every deployment, keeping its schedules, and yield the worker's process."""
    name = _workspace_name()
    os.environ.update(TENSORRAIL_WORKSPACE=name, TENSORRAIL_ROOT=str(ROOT))
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
    # Before the worker starts, or an overdue run could look for a moved workspace in its old place.
    call("python", "-m", "prefect", "--no-prompt", "deploy", "--all")
    command = [
        sys.executable,
        "-m",
        "prefect",
        "--no-prompt",
        "worker",
        "start",
        "--pool",
        name,
        "--limit",
        "1",
    ]
    with tethered(command, env=environment()) as worker:
        yield worker


def _workspace_name() -> str:
    """A lasting name for the work pool and deployments, so that workspaces can share a server."""
    folder = "-".join(re.findall(r"[a-z0-9]+", ROOT.name.lower().removeprefix("prefect"))) or "workspace"
    return kept(HOME / "name", lambda: f"{folder}-{secrets.token_hex(2)}")
