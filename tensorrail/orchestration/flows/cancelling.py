"""Stop the work of a run that was ended in the UI.

A worker passes on the Cancel of a running run, and nothing else: not that of a paused run, a Delete or a
change of state. A run from the terminal has no worker at all. So each run asks.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn
from uuid import UUID

import httpx
from prefect import runtime
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.exceptions import Abort, ObjectNotFound

POLL_SECONDS = 2


def current_run() -> UUID:
    return UUID(runtime.flow_run.id)


@contextmanager
def cancellation(flow_run: UUID) -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether the run has been cancelled, or ended in another way."""
    with get_client(sync_client=True) as client:
        yield lambda: _is_over(client, flow_run, or_cancelling=True)


@contextmanager
def stopping_with_the_run() -> Iterator[None]:
    """Inside a flow that a worker runs: break off the block, wherever it waits, once the run is over."""
    flow_run, thread, left = current_run(), threading.get_ident(), threading.Event()

    def abort(*_: object) -> NoReturn:
        raise Abort("the run was ended in the UI")  # Prefect then exits, and leaves the state as it is.

    def watch() -> None:
        with get_client(sync_client=True) as client:
            while not left.wait(POLL_SECONDS):
                with suppress(httpx.HTTPError):
                    if _is_over(client, flow_run, or_cancelling=False) and not left.is_set():
                        return signal.pthread_kill(thread, signal.SIGUSR1)

    signal.signal(signal.SIGUSR1, abort)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        left.set()


def _is_over(client: SyncPrefectClient, flow_run: UUID, or_cancelling: bool) -> bool:
    try:
        state = client.read_flow_run(flow_run).state
    except ObjectNotFound:
        return True
    return bool(state and (state.is_final() or (or_cancelling and state.is_cancelling())))
