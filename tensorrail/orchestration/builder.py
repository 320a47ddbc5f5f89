"""Run the stale stages side by side, in a process of its own.

It holds DVC's lock from start to end, so a `dvc repro` typed meanwhile is refused rather than mixed in.
"""

import time
from collections.abc import Sequence
from multiprocessing.connection import wait

from tensorrail import process
from tensorrail.errors import UserError
from tensorrail.files import touched_since
from tensorrail.orchestration.durations import expected_seconds, remember_seconds
from tensorrail.orchestration.dvc_internals import PRELIMINARY, Pipeline, locked_pipeline
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.job import Job
from tensorrail.orchestration.lock_file import LockFile
from tensorrail.orchestration.scheduler import Scheduler
from tensorrail.orchestration.stage_forks import StageForks
from tensorrail.orchestration.staleness import stale_experiments
from tensorrail.settings.params import read_params
from tensorrail.settings.urls import refuse_secrets
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

LOG_POLL_SECONDS = 0.25


def build(forks: StageForks | None, targets: list[str], jobs: int | None, recheck: bool = False) -> None:
    """With `recheck`, DVC is asked again at the end if the user has edited something meanwhile."""
    started = time.time_ns()
    waiting = BuildEvent("waiting", text="Waiting for another DVC command to end")
    with locked_pipeline(root(), on_wait=waiting.send) as pipeline:
        whole = pipeline.graph(targets)
        run_preliminary_stages(pipeline, list(whole))
        graph = {name: _without_preliminary(whole[name]) for name in _without_preliminary(list(whole))}
        stale = pipeline.stale(graph)
        for name, upstream in graph.items():
            BuildEvent("planned", name, upstream=tuple(upstream)).send()
        for name in graph:
            if name not in stale:
                BuildEvent("cached", name).send()
        if stale:
            scheduler = Scheduler({name: graph[name] for name in stale}, expected_seconds(pipeline, graph))
            _run(pipeline, scheduler, LockFile(order=stale), jobs or process.cores(), forks)
        edited = stale and recheck and any(touched_since(started, path) for path in pipeline.sources(whole))
    for name in stale_experiments() if edited else ():
        BuildEvent("stale", text=name).send()


def run_preliminary_stages(pipeline: Pipeline, names: Sequence[str]) -> None:
    """Bring those among `names` up to date, quietly. Only then can DVC tell which others an edit affects."""
    refuse_secrets(read_params(pipeline.root / paths.PARAMS))
    for name in PRELIMINARY:
        if name in names and pipeline.changed(name):
            result = Job(pipeline, name, threads=1).result()
            if result.error:
                raise UserError(f"{name} failed: {result.error}")
            if result.lock_entry:
                LockFile().update(name, result.lock_entry)


def _without_preliminary(names: Sequence[str]) -> list[str]:
    return [name for name in names if name not in PRELIMINARY]


def _run(
    pipeline: Pipeline, scheduler: Scheduler, lock_file: LockFile, jobs: int, forks: StageForks | None
) -> None:
    running: list[Job] = []
    while True:
        while len(running) < jobs and (name := scheduler.take()):
            BuildEvent("started", name).send()
            running.append(Job(pipeline, name, scheduler.share(process.cores(), jobs), forks))
        if not running:
            return
        ended = wait([job.connection for job in running], LOG_POLL_SECONDS)
        for job in running.copy():
            for line in job.new_lines():
                BuildEvent("line", job.name, line).send()
            if job.connection in ended:
                running.remove(job)
                _conclude(job, scheduler, lock_file)


def _conclude(job: Job, scheduler: Scheduler, lock_file: LockFile) -> None:
    result, seconds = job.result(), time.monotonic() - job.started
    if result.error:
        BuildEvent("failed", job.name, result.error).send()
        for name in scheduler.abandon(job.name):
            BuildEvent("skipped", name, f"needs {job.name}").send()
        return
    if result.lock_entry:
        lock_file.update(job.name, result.lock_entry)
    if not result.cached:
        remember_seconds(job.name, seconds)
    scheduler.finish(job.name)
    BuildEvent("cached" if result.cached else "done", job.name, f"{seconds:.1f} s").send()
