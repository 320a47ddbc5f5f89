"""One Prefect task for each dataset that has a URL."""

from collections.abc import Sequence

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State

from tensorrail.errors import DownloadError, UserError
from tensorrail.orchestration.refresh import FileSource, refresh, url_sources

REFUSED = "Refused"


def refresh_all(experiments: Sequence[str], force: bool) -> tuple[list[str], bool]:
    """Inside a flow, refresh the data of `experiments`: a note on each dataset, and whether any was refused.

    A server that fails is no refusal, as the next run may well reach it.
    """
    sources = url_sources(experiments)
    states = {name: refresh_task(name, source, force, return_state=True) for name, source in sources.items()}
    notes = [_note(name, state) for name, state in states.items()]
    return notes, any(state.name == REFUSED for state in states.values())


def _note(dataset: str, state: State) -> str:
    if state.is_completed():
        return f"{dataset}: {state.message}."
    note = f"{dataset}: kept the last good data: {state.message}."
    get_run_logger().warning(note)
    return note


@task(
    name="refresh",
    task_run_name="refresh@{dataset}",
    cache_policy=NO_CACHE,
    retries=len(DownloadError.retry_delays_seconds),
    retry_delay_seconds=list(DownloadError.retry_delays_seconds),
    retry_condition_fn=lambda task, task_run, state: state.name != REFUSED,
)
def refresh_task(dataset: str, source: FileSource, force: bool) -> State:
    try:
        changed = refresh(source, force)
    except DownloadError as error:
        return Failed(message=str(error))
    except (UserError, OSError) as error:
        return Failed(name=REFUSED, message=str(error))
    return Completed(message="new data") if changed else Completed(name="Cached", message="same data")
