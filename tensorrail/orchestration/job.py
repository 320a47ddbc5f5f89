"""One stage, reproduced by DVC in a forked process.

A fork has DVC imported and the graph loaded already, which saves a second for every stage.
"""

import multiprocessing
import os
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from dvc.exceptions import DvcException
from dvc.stage import Stage
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.serialize import to_single_stage_lockfile

from tensorrail.orchestration.graph import describe, private_locks
from tensorrail.orchestration.programs import STATE

LOGS = STATE / "logs"
RETRY_DELAYS_SECONDS = (1, 4)
RUNNING = "Running stage"  # DVC logs this unless it restores the outputs from its run cache.


class Outcome(NamedTuple):
    lock_entry: dict[str, Any] | None = None
    cached: bool = False
    error: str = ""


class Job:
    def __init__(self, stage: Stage, threads: int) -> None:
        self.name: str = stage.addressing
        self.started = time.monotonic()
        log = LOGS / f"{quote(self.name, safe='@')}.log"
        LOGS.mkdir(parents=True, exist_ok=True)
        log.write_text("")
        self._log = log.open(errors="replace")
        context = multiprocessing.get_context("fork")
        self.result, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(stage, threads, log, sender))
        self._process.start()
        sender.close()

    def new_lines(self) -> list[str]:
        return [line for line in self._log.read().splitlines() if line.strip()]

    def outcome(self) -> Outcome:
        try:
            return self.result.recv()
        except EOFError:
            return Outcome(error=f"DVC's process ended early; see {self._log.name}")
        finally:
            self._process.join()
            self._log.close()


def _work(stage: Stage, threads: int, log: Path, sender: Connection) -> None:
    os.environ.update(TENSORRAIL_THREADS=str(threads), PYTHONUNBUFFERED="1")
    with log.open("a") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    outcome = _attempt(stage, log)
    for delay in RETRY_DELAYS_SECONDS:
        if "download of" in outcome.error:
            print(f"Trying again in {delay} s", flush=True)
            time.sleep(delay)
            outcome = _attempt(stage, log)
    sender.send(outcome)


def _attempt(stage: Stage, log: Path) -> Outcome:
    start = log.stat().st_size
    try:
        with private_locks(stage.repo):
            reproduced = stage.reproduce()
            if reproduced and stage.path_in_repo != "dvc.yaml":
                stage.dump(update_pipeline=False)
                return Outcome()
    except StageCmdFailedError as error:
        return Outcome(error=_cause(error, _written_since(start, log)))
    except (DvcException, OSError) as error:
        return Outcome(error=describe(error))
    if not reproduced:
        return Outcome(cached=True)
    return Outcome(to_single_stage_lockfile(stage), cached=RUNNING not in _written_since(start, log))


def _cause(error: StageCmdFailedError, output: str) -> str:
    """The stage's own error line. After a crash, its exit status and its last words."""
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith(("> ", RUNNING))]
    own = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    status = str(error).rpartition(", ")[2]  # DVC's message ends with "exited with N".
    return own[-1] if own else " after: ".join([status, *lines[-1:]])


def _written_since(start: int, log: Path) -> str:
    return log.read_bytes()[start:].decode(errors="replace")
