"""Start the builder process and follow what it reports."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from queue import SimpleQueue

from filelock import FileLock, Timeout

from tensorrail.errors import UserError
from tensorrail.orchestration.checking import choose
from tensorrail.orchestration.events import ENDINGS, LAST_STAGE, BuildEvent
from tensorrail.orchestration.programs import environment
from tensorrail.orchestration.supervisor import supervised
from tensorrail.settings.params import read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


class Build:
    """A build under way. It goes on whether or not anyone reads `events`."""

    def __init__(self, builder: subprocess.Popen[str], watch: Callable[[BuildEvent], object]) -> None:
        self.upstream: dict[str, Sequence[str]] = {}
        self.endings: dict[str, BuildEvent] = {}
        self.ended = threading.Event()
        self.stale: set[str] = set()  # Experiments, if the build was asked to recheck them.
        self.cancelled = False
        self._builder = builder
        self.error = "the build stopped before its end"  # Its own, and not a stage's.
        self._queue: SimpleQueue[BuildEvent | None] = SimpleQueue()
        self._has_work = False
        self._decided = threading.Event()
        threading.Thread(target=self._read, args=(builder.stdout, watch), daemon=True).start()

    def has_work(self) -> bool:
        """Wait until DVC has judged the graph, and say whether any stage is stale."""
        self._decided.wait()
        if not self._has_work:
            self.check()
        return self._has_work

    def events(self) -> Iterator[BuildEvent]:
        """Each stage's start, lines and ending, from the first to the end of the build. Read it once."""
        return iter(self._queue.get, None)

    def cancel(self) -> None:
        self.cancelled, self.error = True, "the run was cancelled"
        self._builder.terminate()

    def unbuilt(self, experiments: Sequence[str]) -> list[str]:
        built = {name for name, ending in self.endings.items() if ending.kind in ("done", "cached")}
        return [name for name in experiments if LAST_STAGE + name not in built]

    def problem(self) -> str:
        """Why the finished build failed, or nothing if it didn't."""
        causes = [f"{end.stage} failed: {end.text}" for end in self.endings.values() if end.kind == "failed"]
        return "; ".join(filter(None, [*causes, self.error]))

    def check(self) -> None:
        if problem := self.problem():
            raise UserError(problem)

    def _read(self, lines: Iterable[str], watch: Callable[[BuildEvent], object]) -> None:
        try:
            for line in lines:
                event = BuildEvent(*json.loads(line))
                watch(event)
                self._note(event)
                if event.kind == "finished":
                    break
        finally:
            self.ended.set()
            self._queue.put(None)
            self._decided.set()

    def _note(self, event: BuildEvent) -> None:
        if event.kind == "finished":
            self.error = event.text
        elif event.kind == "stale":
            self.stale.add(event.text)
        elif event.kind == "planned":
            self.upstream[event.stage] = event.upstream
        elif event.stage:
            if event.kind in ENDINGS:
                self.endings[event.stage] = event
            elif event.kind == "started":
                self._has_work = True
                self._decided.set()
            self._queue.put(event)


def chosen_experiments(names: Sequence[str]) -> list[str]:
    """`names`, each checked against params.yaml, or every experiment if there is none."""
    return choose(names, read_params(root() / paths.PARAMS)["experiments"])


def last_stages(experiments: Sequence[str]) -> list[str]:
    return [LAST_STAGE + name for name in experiments]


@contextmanager
def start_build(
    targets: Sequence[str], jobs: int | None, watch: Callable[[BuildEvent], object], recheck: bool = False
) -> Iterator[Build]:
    """Build the stages `targets`, or all, calling `watch` from a thread. Leaving stops the stages."""
    request = json.dumps({"targets": targets, "jobs": jobs, "recheck": recheck})
    command = [sys.executable, "-u", "-m", "tensorrail.orchestration", request]
    with supervised(command, cwd=root(), env=environment(), stdout=subprocess.PIPE) as process:
        yield Build(process, watch)


@contextmanager
def sole_run(say: Callable[[str], None]) -> Iterator[None]:
    """Wait for other runs in this workspace. The system frees the lock of a run that is killed."""
    lock = FileLock(root() / paths.SCRATCH / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another run in this workspace to end")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
