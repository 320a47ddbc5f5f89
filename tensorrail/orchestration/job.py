"""One stage, reproduced by DVC in a forked process.

A fork has DVC imported and the graph loaded already, which saves a second for every stage.
"""

import multiprocessing
import os
import time
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import quote

from tensorrail.errors import DownloadError, UserError
from tensorrail.orchestration.dvc_internals import Pipeline, StageResult
from tensorrail.orchestration.programs import environment
from tensorrail.orchestration.raw_data import require_current
from tensorrail.orchestration.stage_forks import StageForks
from tensorrail.workspace import paths

LOGS = paths.SCRATCH / "logs"


class Job:
    """`connection` becomes readable when the stage has ended."""

    def __init__(self, pipeline: Pipeline, name: str, threads: int, forks: StageForks | None = None) -> None:
        self.name, self.started = name, time.monotonic()
        log = pipeline.root / LOGS / f"{quote(name, safe='@')}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text("")
        self._log = log.open(errors="replace")
        pipeline.prepare_to_fork()
        context = multiprocessing.get_context("fork")
        self.connection, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(pipeline, name, threads, forks, log, sender))
        self._process.start()
        sender.close()

    def new_lines(self) -> list[str]:
        return [line for line in self._log.read().splitlines() if line.strip()]

    def result(self) -> StageResult:
        try:
            return self.connection.recv()
        except EOFError:
            return StageResult(error=f"DVC's process ended early; see {self._log.name}")
        finally:
            self._process.join()
            self._log.close()


def _work(
    pipeline: Pipeline, name: str, threads: int, forks: StageForks | None, log: Path, sender: Connection
) -> None:
    os.environ.update(environment(), TENSORRAIL_THREADS=str(threads), PYTHONUNBUFFERED="1")
    with log.open("a") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    result = _attempt(pipeline, name, forks, log)
    for delay in DownloadError.retry_delays_seconds:
        if result.exit_status == DownloadError.exit_status:
            print(f"Trying again in {delay} s", flush=True)
            time.sleep(delay)
            result = _attempt(pipeline, name, forks, log)
    sender.send(result)


def _attempt(pipeline: Pipeline, name: str, forks: StageForks | None, log: Path) -> StageResult:
    """The error of a failed command is its own error line, or after a crash its status and last words."""
    try:
        for path in pipeline.files(name).outputs:
            require_current(pipeline, path)
    except UserError as error:
        return StageResult(error=str(error))
    start = log.stat().st_size
    result = pipeline.reproduce(name, forks)
    if not result.exit_status:
        return result
    lines = [line for line in log.read_bytes()[start:].decode(errors="replace").splitlines() if line.strip()]
    own = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    return replace(result, error=own[-1] if own else " after: ".join([result.error, *lines[-1:]]))
