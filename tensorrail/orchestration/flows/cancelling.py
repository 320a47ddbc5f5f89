"""The UI's Cancel reaches a run through its worker. A run from the terminal has none, and so must ask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from prefect import runtime
from prefect.client.orchestration import get_client

POLL_SECONDS = 2


def current_run() -> UUID:
    return UUID(runtime.flow_run.id)


@contextmanager
def cancellation(flow_run: UUID) -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether the run has been cancelled."""
    with get_client(sync_client=True) as client:

        def is_cancelled() -> bool:
            state = client.read_flow_run(flow_run).state
            return bool(state and (state.is_cancelling() or state.is_cancelled()))

        yield is_cancelled
