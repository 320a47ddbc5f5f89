"""One Prefect task for each stage of a build.

The builder process decides when a stage starts, since Prefect can't put the longest first and need not
be up yet. Each task carries its stage's log and ends as the stage does.
"""

import logging
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, wait
from prefect.states import Cancelled, Completed, Failed, State

from tensorrail.orchestration.build import Build
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.prefect_internals import drop_needless_tracebacks

QUIET_SECONDS = 60

drop_needless_tracebacks()


def follow_stages(build: Build) -> None:
    """Inside a flow, show `build` as tasks. Returns when it has ended."""
    queues: dict[str, SimpleQueue[BuildEvent]] = {}
    tasks: dict[str, PrefectFuture[State]] = {}
    stage_task = _stage_task(lambda name: with_signs_of_life(queues[name]))
    try:
        for event in build.events():
            if event.stage not in queues:
                queues[event.stage] = SimpleQueue()
                upstream = [tasks[name] for name in build.upstream[event.stage]]
                tasks[event.stage] = stage_task.submit(event.stage, wait_for=upstream, return_state=False)
            queues[event.stage].put(event)
    finally:
        for queue in queues.values():
            queue.put(BuildEvent("finished"))
    wait(list(tasks.values()))


def with_signs_of_life(queue: SimpleQueue[BuildEvent]) -> Iterator[BuildEvent]:
    """A stage's events, and a line for each minute in which it prints nothing."""
    started = time.monotonic()
    while True:
        try:
            yield queue.get(timeout=QUIET_SECONDS)
        except Empty:
            yield BuildEvent("line", text=f"Still running after {(time.monotonic() - started) / 60:.0f} min")


def _stage_task(events_of: Callable[[str], Iterator[BuildEvent]]) -> Task[[str], State]:
    @task(task_run_name="{name}", cache_policy=NO_CACHE)
    def stage(name: str) -> State:
        logger, events = get_run_logger(), events_of(name)
        while (event := next(events)).kind in ("started", "line"):
            if event.text:
                logger.log(logging.ERROR if event.text.startswith("error: ") else logging.INFO, event.text)
        match event.kind:
            case "done":
                return Completed(message=f"Took {event.text}")
            case "cached":
                return Completed(name="Cached")
            case "failed":
                return Failed(message=event.text)
        return Cancelled(message="The build was stopped")

    return stage
