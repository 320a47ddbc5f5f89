"""A round as a flow of Prefect's: a task for each step, and a summary of each model on the run's page."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State

from tensorrail.orchestration.build import Build, start_build
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.flows.artifacts import publish_markdown
from tensorrail.orchestration.flows.tasks import follow_stages
from tensorrail.orchestration.round_steps import Note
from tensorrail.orchestration.rounds import Round

LEVELS = {"warning": logging.WARNING, "failed": logging.ERROR}
NAMES = {"done": "Completed", "unchanged": "Cached", "warning": "Warning"}


@dataclass(frozen=True)
class InFlow:
    jobs: int | None

    def say(self, text: str) -> None:
        get_run_logger().info(text)

    def step(self, step: str, subject: str, work: Callable[[], Note]) -> Note:
        notes = []

        @task(name=step, task_run_name=f"{step}@{subject}" if subject else step, cache_policy=NO_CACHE)
        def run() -> State:
            notes.append(note := work())
            line = note.line(subject) if note.text else None
            if line:
                get_run_logger().log(LEVELS.get(note.kind, logging.INFO), line)
            return (
                Failed(message=line)
                if note.kind == "failed"
                else Completed(name=NAMES[note.kind], message=line)
            )

        state = run(return_state=True)
        return notes[0] if notes else Note("failed", f"{step} crashed: {state.message}")

    def build(self, targets: Sequence[str]) -> Build:
        logger = get_run_logger()

        def log_waiting(event: BuildEvent) -> None:
            if event.kind == "waiting":
                logger.info(event.text)

        with start_build(targets, self.jobs, log_waiting) as build:
            follow_stages(build)
        return build


def publish_summaries(done: Round) -> None:
    """The gate's reason is indented as code, since it may quote the user's data."""
    for name in done.experiments:
        if gate := done.notes.get(("gate", name)):
            parts = [f"The gate:\n\n    {gate.line(name)}", *_summary(name, done)]
            publish_markdown(f"summary-{name}", "\n\n".join(reversed(parts)))


def headlines(done: Round) -> list[str]:
    """For the run's message: what became of the data and the models, and all that went wrong."""
    return [
        note.line(subject)
        for (step, subject), note in done.notes.items()
        if step in ("refresh", "gate", "record") or note.kind in LEVELS
    ]


def _summary(name: str, done: Round) -> list[str]:
    if (report := done.notes.get(("report", name))) is None or report.kind == "failed":
        return []
    from tensorrail.production.monitoring.page import summary_markdown

    return [summary_markdown(name)]
