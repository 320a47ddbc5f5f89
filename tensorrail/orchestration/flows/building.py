"""The work of the flows `build` and `run`."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any
from uuid import UUID

import httpx
from prefect import get_run_logger
from prefect.states import Cancelled, Failed, State
from pydantic import GetPydanticSchema

from tensorrail.errors import UserError
from tensorrail.evaluation.results import LeadingScore, read_scores
from tensorrail.orchestration.build import Build, chosen_experiments, last_stages, sole_run, start_build
from tensorrail.orchestration.checking import check_settings
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.flows.cancelling import (
    POLL_SECONDS,
    cancellation,
    current_run,
    stopping_with_the_run,
)
from tensorrail.orchestration.flows.refreshing import refresh_all
from tensorrail.orchestration.flows.report import report
from tensorrail.orchestration.flows.tasks import follow_stages
from tensorrail.orchestration.record import record_experiment
from tensorrail.workspace.root import root


def _offer_names(*_: object) -> dict[str, Any]:
    """Give the UI a list to pick from. A run checks its names against params.yaml as it is then."""
    with suppress(UserError):
        return {"type": "string", "enum": chosen_experiments([])}
    return {"type": "string"}


# Not a Field, which Prefect replaces with its own.
ExperimentName = Annotated[str, GetPydanticSchema(get_pydantic_json_schema=_offer_names)]


@stopping_with_the_run()
def build_unattended(experiments: Sequence[str], jobs: int | None, force: bool) -> State:
    """Inside a flow: refresh, build, record and report. Refused data fails the run, but stops nothing."""
    logger = get_run_logger()

    def log_waiting(event: BuildEvent) -> None:
        if event.kind == "waiting":
            logger.info(event.text)

    try:
        with sole_run(logger.info):
            names = check_settings(root(), experiments)
            previous = {name: _previous_score(name) for name in names}
            notes, refused = refresh_all(experiments, force)
            with start_build(last_stages(experiments), jobs, log_waiting) as build:
                follow_stages(build)
            if not build.endings:  # DVC refused the graph, so there is nothing to record or show.
                build.check()
            notes.append(_record(failed=bool(build.problem())))
            state = report(build, names, previous, notes)
            return Failed(message=" ".join([*notes, build.problem()]).strip()) if refused else state
    except (UserError, OSError) as error:
        return Failed(message=str(error))


def follow_build(build: Build, experiments: Sequence[str]) -> State:
    """Inside a flow that has no worker: show a build that is under way, and report it."""
    threading.Thread(target=_obey_cancel, args=(build, current_run()), daemon=True).start()
    follow_stages(build)
    return Cancelled() if build.cancelled else report(build, experiments)


def _obey_cancel(build: Build, flow_run: UUID) -> None:
    with cancellation(flow_run) as is_cancelled, suppress(httpx.HTTPError):
        while not build.ended.wait(POLL_SECONDS):
            if is_cancelled():
                build.cancel()


def _previous_score(name: str) -> LeadingScore | None:
    with suppress(UserError):  # The build writes a damaged file anew.
        return read_scores(name)
    return None


def _record(failed: bool) -> str:
    try:
        name = record_experiment(failed)
    except UserError as error:
        get_run_logger().warning("Not recorded: %s", error)
        return f"Not recorded: {error}."
    return f"Recorded as DVC experiment {name}." if name else "Nothing changed."
