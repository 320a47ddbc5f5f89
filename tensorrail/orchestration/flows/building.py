"""The work of the flows `build` and `run`."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any
from uuid import UUID

import httpx
from prefect.states import Cancelled, Completed, Failed, State
from pydantic import GetPydanticSchema

from tensorrail import process
from tensorrail.errors import UserError
from tensorrail.evaluation.results import LeadingScore, read_scores
from tensorrail.orchestration.build import Build, chosen_experiments
from tensorrail.orchestration.checking import check_settings
from tensorrail.orchestration.flows.cancelling import (
    POLL_SECONDS,
    cancellation,
    current_run,
    stopping_with_the_run,
)
from tensorrail.orchestration.flows.report import report
from tensorrail.orchestration.flows.tasks import follow_stages
from tensorrail.orchestration.flows.updating import InFlow, headlines, publish_summaries
from tensorrail.orchestration.rounds import run_round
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
    """Inside a flow: one round of the routine, and its artifacts."""
    process.claim()  # So that it predicts as `tensorrail update` does.
    try:
        previous = {name: _previous_score(name) for name in check_settings(root(), experiments)}
        done = run_round(experiments, force, InFlow(jobs))
        notes = headlines(done)
        if done.build:
            report(done.build, done.experiments, previous, notes)
        publish_summaries(done)
    except (UserError, OSError) as error:
        return Failed(message=str(error))
    if problems := done.problems():
        return Failed(message=" ".join(dict.fromkeys([*problems, *notes])))
    return Completed(message=" ".join(notes))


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
