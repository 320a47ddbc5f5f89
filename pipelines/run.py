"""The flow of `tensorrail run`."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

import httpx
from prefect import flow, runtime
from prefect.client.orchestration import get_client
from prefect.states import Cancelled, State

from tensorrail.orchestration.build import Build
from tensorrail.orchestration.flows.report import report
from tensorrail.orchestration.flows.tasks import follow_stages

CANCEL_POLL_SECONDS = 2


def run_flow(build: Build, experiments: Sequence[str]) -> None:
    """Follow a build that had a head start while Prefect loaded."""

    @flow(name="run")
    def run(experiments: Sequence[str]) -> State:
        threading.Thread(target=_obey_cancel, args=(build, UUID(runtime.flow_run.id)), daemon=True).start()
        follow_stages(build)
        return Cancelled() if build.cancelled else report(build, experiments)

    state = run(experiments, return_state=True)
    if not build.problem():
        state.result()


def _obey_cancel(build: Build, flow_run: UUID) -> None:
    """The UI's Cancel reaches a run through its worker, and a run from the terminal has none."""
    with get_client(sync_client=True) as client, suppress(httpx.HTTPError):
        while not build.ended.wait(CANCEL_POLL_SECONDS):
            state = client.read_flow_run(flow_run).state
            if state and (state.is_cancelling() or state.is_cancelled()):
                build.cancel()
