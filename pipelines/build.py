"""The flow that the UI runs and schedules."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State
from pydantic import Field, PositiveInt

from tensorrail.errors import UserError
from tensorrail.evaluation.results import Score, read_scores
from tensorrail.orchestration.build import chosen_experiments, sole_run, start_build
from tensorrail.orchestration.events import Event
from tensorrail.orchestration.flows.report import report
from tensorrail.orchestration.flows.tasks import follow_stages
from tensorrail.orchestration.job import RETRY_DELAYS_SECONDS
from tensorrail.orchestration.record import record_experiment
from tensorrail.orchestration.refresh import FileSource, refresh, url_sources


def _offer_names(schema: dict[str, Any]) -> None:
    """Give the UI a list to pick from. A run checks its names against params.yaml as it is then."""
    with suppress(UserError):
        schema["enum"] = chosen_experiments([])


ExperimentName = Annotated[str, Field(json_schema_extra=_offer_names)]


@flow(name="build")
def build_flow(experiments: Sequence[ExperimentName] = (), jobs: PositiveInt | None = None) -> State:
    """Refresh data that came from a URL, build what changed, and record it as a DVC experiment.

    Args:
        experiments: The experiments to build. Leave it empty for all of them.
        jobs: How many stages run at once. By default, one for each core.
    """
    logger = get_run_logger()

    def log_waiting(event: Event) -> None:
        if event.kind == "waiting":
            logger.info(event.text)

    try:
        with sole_run(logger.info):
            names = chosen_experiments(experiments)
            previous = {name: _previous_score(name) for name in names}
            notes = [_refresh(name, source) for name, source in url_sources(experiments).items()]
            with start_build(experiments, jobs, log_waiting) as build:
                follow_stages(build)
            if not build.endings:  # DVC refused the graph, so there is nothing to record or show.
                build.check()
            notes.append(_record(failed=bool(build.problem())))
            return report(build, names, previous, notes)
    except UserError as error:
        return Failed(message=str(error))


def _previous_score(name: str) -> Score | None:
    with suppress(UserError):  # The build writes a damaged file anew.
        return read_scores(name)
    return None


def _refresh(dataset: str, source: FileSource) -> str:
    state = refresh_task(dataset, source, return_state=True)
    if state.is_completed():
        return f"{dataset}: {state.message}."
    note = f"{dataset}: kept the last good data: {state.message}."
    get_run_logger().warning(note)
    return note


@task(
    name="refresh",
    task_run_name="refresh@{dataset}",
    cache_policy=NO_CACHE,
    retries=len(RETRY_DELAYS_SECONDS),
    retry_delay_seconds=list(RETRY_DELAYS_SECONDS),
)
def refresh_task(dataset: str, source: FileSource) -> State:
    try:
        changed = refresh(source)
    except UserError as error:
        return Failed(message=str(error))
    return Completed(message="new data") if changed else Completed(name="Cached", message="same data")


def _record(failed: bool) -> str:
    try:
        name = record_experiment(failed)
    except UserError as error:
        get_run_logger().warning("Not recorded: %s", error)
        return f"Not recorded: {error}."
    return f"Recorded as DVC experiment {name}." if name else "Nothing changed."
