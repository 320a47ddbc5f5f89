"""Add trees to each fold's model, side by side, for as long as they help."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tensorrail.files import write_whole
from tensorrail.models.backend import THREADS
from tensorrail.models.card import Curves
from tensorrail.models.folds import in_row_order
from tensorrail.models.member import FitRequest
from tensorrail.models.training.checkpoints import Pace

SMALLEST_GAIN = 2e-4  # Of the error.


@dataclass
class Growth:
    """All that a checkpoint holds. `answers` are those for the held-out rows at `kept_size`."""

    models: list[Any]
    sizes: list[int] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    best: float = np.inf
    kept_size: int = 0
    answers: np.ndarray | None = None
    given_up: bool = False

    def points_without_gain(self) -> int:
        return sum(size > self.kept_size for size in self.sizes)


@dataclass(frozen=True)
class Plan:
    """`sizes` are the points at which the models are judged. At `trial`, one that is plainly losing stops."""

    sizes: Sequence[int]
    trial: int
    patience: float
    unit: str


def grow(
    models: list[Any],
    extend: Callable[[Any, int, int], np.ndarray],
    answer: Callable[[np.ndarray], np.ndarray],
    folds: np.ndarray,
    plan: Plan,
    request: FitRequest,
) -> tuple[Growth, Curves]:
    """`extend(model, fold, size)` grows a model on one thread, and gives its outputs for its held-out rows.

    So the trees are the same on any number of cores.
    """
    path, judge, pace = request.checkpoints and request.checkpoints / "trees.pickle", request.judge, Pace()
    run = _resumed(path, request.title, plan.unit) or Growth(models)
    with ThreadPoolExecutor(THREADS) as pool:
        for size in plan.sizes[len(run.sizes) :]:
            if run.given_up or run.points_without_gain() >= plan.patience:
                break
            outputs = list(pool.map(extend, run.models, range(len(models)), [size] * len(models)))
            run.sizes.append(size)
            if judge is None:
                run.kept_size = size
            else:
                answers = answer(in_row_order(outputs, folds[folds >= 0]))
                run.errors.append(judge.error(answers))
                if (error := judge.blended_error(answers)) < run.best * (
                    1 - SMALLEST_GAIN
                ) or plan.patience == np.inf:
                    run.best, run.kept_size, run.answers = error, size, answers
                run.given_up = size == plan.trial and judge.is_losing(answers)
            if path and pace.when_due(lambda: write_whole(path, pickle.dumps(run))) and request.title:
                print(f"{request.title}: {size:,} {plan.unit}", flush=True)
    if judge is None:
        return run, Curves(kept_step=run.kept_size)
    measures = {"unit": plan.unit, "metric": judge.metric}
    return run, Curves(steps=run.sizes, validation_loss=run.errors, kept_step=run.kept_size, **measures)


def _resumed(path: Path | None, title: str | None, unit: str) -> Growth | None:
    if path is None or not path.exists():
        return None
    run = pickle.loads(path.read_bytes())
    if title:
        print(f"{title}: resuming from {run.sizes[-1]:,} {unit}", flush=True)
    return run
