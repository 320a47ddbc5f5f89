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
from tensorrail.models.member import FitRequest, Judge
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
    is_over: bool = False


@dataclass(frozen=True)
class Plan:
    """`sizes` are the points at which the models are judged.

    With `patience` the best point is kept. Without it more trees never hurt, so the last one is, and
    models that are plainly losing stop at the first.
    """

    sizes: Sequence[int]
    unit: str
    patience: int | None = None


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
            if run.is_over:
                break
            outputs = list(pool.map(extend, run.models, range(len(models)), [size] * len(models)))
            run.sizes.append(size)
            if judge is None:
                run.kept_size = size
            else:
                _judge(run, answer(in_row_order(outputs, folds[folds >= 0])), judge, plan.patience)
            if path and pace.when_due(lambda: write_whole(path, pickle.dumps(run))) and request.title:
                print(f"{request.title}: {size:,} {plan.unit}", flush=True)
    if judge is None:
        return run, Curves(kept_step=run.kept_size)
    measures = {"unit": plan.unit, "metric": judge.metric}
    return run, Curves(steps=run.sizes, validation_loss=run.errors, kept_step=run.kept_size, **measures)


def _judge(run: Growth, answers: np.ndarray, judge: Judge, patience: int | None) -> None:
    run.errors.append(judge.error(answers))
    error = judge.blended_error(answers)
    if patience is None or error < run.best * (1 - SMALLEST_GAIN):
        run.best, run.kept_size, run.answers = error, run.sizes[-1], answers
    if patience is None:
        run.is_over = len(run.sizes) == 1 and judge.is_losing(answers)
    else:
        run.is_over = sum(size > run.kept_size for size in run.sizes) >= patience


def _resumed(path: Path | None, title: str | None, unit: str) -> Growth | None:
    if path is None or not path.exists():
        return None
    run = pickle.loads(path.read_bytes())
    if title:
        print(f"{title}: resuming from {run.sizes[-1]:,} {unit}", flush=True)
    return run
