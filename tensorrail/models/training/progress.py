"""Showing how far a run is: a bar on a terminal, and a few plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from tensorrail.models.training.state import TrainingState

PLAIN_LINES = 4
QUIET_SECONDS = 30  # A long run gets further lines, this far apart.


@contextmanager
def show_progress(title: str | None, run: TrainingState, last_step: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call whenever `run` has moved on. Without a title it shows nothing."""
    if title is None:
        yield lambda: None
        return
    if run.step:
        print(f"{title}: resuming from step {run.step:,}", flush=True)
    if not sys.stdout.isatty():
        yield _plain_lines(title, run, last_step)
        return
    name, losses = (
        TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[losses]}")
    )
    with Progress(
        name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True), losses
    ) as bar:
        task = bar.add_task(title, total=last_step, completed=run.step, losses="")
        yield lambda: bar.update(task, completed=run.step, losses=_losses(run))


def _plain_lines(title: str, run: TrainingState, last_step: int) -> Callable[[], None]:
    shown, due = PLAIN_LINES * run.step // last_step, time.monotonic() + QUIET_SECONDS

    def show() -> None:
        nonlocal shown, due
        reached = PLAIN_LINES * run.step // last_step
        if reached > shown or time.monotonic() >= due:
            shown, due = reached, time.monotonic() + QUIET_SECONDS
            print(f"{title}: step {run.step:,} of {last_step:,}, {_losses(run)}", flush=True)

    return show


def _losses(run: TrainingState) -> str:
    curves = {"loss": run.train_loss, "validation": run.validation_loss}
    return ", ".join(f"{name} {curve[-1]:.4g}" for name, curve in curves.items() if curve)
