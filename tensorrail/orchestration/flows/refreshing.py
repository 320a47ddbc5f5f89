"""One Prefect task for each dataset that has a URL."""

from collections.abc import Sequence

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State

from tensorrail.errors import DownloadError, UserError
from tensorrail.orchestration.refresh import FileSource, refresh, url_sources


def refresh_all(experiments: Sequence[str]) -> list[str]:
    """Inside a flow, refresh the data of `experiments`. Returns a note on each dataset."""
    return [_refresh(name, source) for name, source in url_sources(experiments).items()]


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
    retries=len(DownloadError.retry_delays_seconds),
    retry_delay_seconds=list(DownloadError.retry_delays_seconds),
)
def refresh_task(dataset: str, source: FileSource) -> State:
    try:
        changed = refresh(source)
    except UserError as error:
        return Failed(message=str(error))
    return Completed(message="new data") if changed else Completed(name="Cached", message="same data")
