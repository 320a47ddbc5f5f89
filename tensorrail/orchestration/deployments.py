"""Register the deployments of prefect.yaml, and run the worker that serves them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.exceptions import ObjectAlreadyExists
from prefect.states import Crashed

from tensorrail.errors import UserError
from tensorrail.orchestration.missed_runs import drop_missed_runs
from tensorrail.orchestration.prefect_internals import process_pool_template
from tensorrail.orchestration.programs import call, environment
from tensorrail.orchestration.saved_choices import hand_over, keeping_choices
from tensorrail.orchestration.server import workspace_name
from tensorrail.orchestration.supervisor import supervised
from tensorrail.workspace.root import root

POLL_SECONDS = 2


@contextmanager
def deployed() -> Iterator[Callable[[], None]]:
    """Register every deployment and start the worker. Yields a function to call over and over meanwhile."""
    name = workspace_name()
    os.environ.update(TENSORRAIL_WORKSPACE=name, TENSORRAIL_ROOT=str(root()))
    pool, template = WorkPoolFilter.model_validate({"name": {"any_": [name]}}), process_pool_template()
    command = [sys.executable, "-m", "prefect", "--no-prompt", "worker", "start", "--pool", name, "--limit=1"]
    with get_client(sync_client=True) as client:
        with suppress(ObjectAlreadyExists):
            client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
        # Before the worker starts, or an overdue run could look for a moved workspace in its old place.
        with keeping_choices(client, pool):
            call("python", "-m", "prefect", "--no-prompt", "deploy", "--all")
        hand_over(client, f"sweep/{name}", f"sweep/{name}-sweep")  # Earlier releases gave it the first name.
        drop_missed_runs(client, pool)
        _close_abandoned_runs(client, pool)
        try:
            with supervised(command, env=environment()) as worker:
                yield lambda: _tend(worker, client, pool)
        finally:
            _close_abandoned_runs(client, pool)


def _tend(worker: subprocess.Popen[str], client: SyncPrefectClient, pool: WorkPoolFilter) -> None:
    with suppress(httpx.HTTPError):  # The worker outlasts a server that is away for a while.
        drop_missed_runs(client, pool)
    time.sleep(POLL_SECONDS)
    if worker.poll() is not None:
        raise UserError("Prefect's worker stopped; its last lines are above")


def _close_abandoned_runs(client: SyncPrefectClient, pool: WorkPoolFilter) -> None:
    """A run ends with the pool's only worker, but Prefect would show it as running for ever."""
    unfinished = FlowRunFilter.model_validate(
        {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    )
    with suppress(httpx.HTTPError):
        for run in client.read_flow_runs(work_pool_filter=pool, flow_run_filter=unfinished):
            client.set_flow_run_state(run.id, Crashed(message="`tensorrail ui` was stopped"), force=True)
