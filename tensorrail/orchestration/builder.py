"""The process that runs the stale stages side by side: `python -m` this with a JSON request.

It holds DVC's lock from start to end, so a `dvc repro` typed meanwhile is refused rather than mixed in.
"""

import json
import os
import sys
import time
from collections.abc import Mapping
from multiprocessing.connection import wait

from dvc.stage import Stage

from tensorrail.errors import UserError
from tensorrail.orchestration.agenda import Agenda
from tensorrail.orchestration.durations import expected_seconds, remember_seconds
from tensorrail.orchestration.events import Event
from tensorrail.orchestration.graph import locked_repo, private_locks, stage_graph, stale_stages
from tensorrail.orchestration.job import Job
from tensorrail.orchestration.lock_file import LockFile

LOG_POLL_SECONDS = 0.25


def main(experiments: list[str], jobs: int | None) -> None:
    with locked_repo(on_wait=Event("waiting", text="Waiting for another DVC command to end").send) as repo:
        graph = stage_graph(repo, experiments)
        with private_locks(repo):
            stale = stale_stages(graph)
        # A fork must not inherit an open SQLite connection.
        repo.state.close()
        for stage, upstream in graph.items():
            Event("planned", stage.addressing, upstream=tuple(other.addressing for other in upstream)).send()
        for stage in graph:
            if stage not in stale:
                Event("cached", stage.addressing).send()
        if stale:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
            _run(graph, stale, jobs or cores, cores)


def _run(graph: Mapping[Stage, list[Stage]], stale: set[Stage], jobs: int, cores: int) -> None:
    stages = {stage.addressing: stage for stage in graph if stage in stale}
    upstream = {name: [other.addressing for other in graph[stage]] for name, stage in stages.items()}
    agenda = Agenda(upstream, expected_seconds(graph))
    lock_file = LockFile(order=list(stages))
    running: list[Job] = []
    while True:
        while len(running) < jobs and (name := agenda.take()):
            Event("started", name).send()
            running.append(Job(stages[name], agenda.share(cores, jobs)))
        if not running:
            return
        ended = wait([job.result for job in running], LOG_POLL_SECONDS)
        for job in running.copy():
            for line in job.new_lines():
                Event("line", job.name, line).send()
            if job.result in ended:
                running.remove(job)
                _conclude(job, agenda, lock_file)


def _conclude(job: Job, agenda: Agenda, lock_file: LockFile) -> None:
    outcome, seconds = job.outcome(), time.monotonic() - job.started
    if outcome.error:
        Event("failed", job.name, outcome.error).send()
        for name in agenda.abandon(job.name):
            Event("skipped", name, f"needs {job.name}").send()
        return
    if outcome.lock_entry:
        lock_file.update(job.name, outcome.lock_entry)
    if not outcome.cached:
        remember_seconds(job.name, seconds)
    agenda.finish(job.name)
    Event("cached" if outcome.cached else "done", job.name, f"{seconds:.1f} s").send()


if __name__ == "__main__":
    try:
        main(**json.loads(sys.argv[1]))
    except (UserError, OSError) as error:
        Event("finished", text=str(error)).send()
    else:
        Event("finished").send()
