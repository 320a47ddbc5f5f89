"""Trials, their results, and their order."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from tensorrail.evaluation.metrics import METRICS
from tensorrail.orchestration.sweeps.space import Point


@dataclass(frozen=True)
class TrainingResult:
    """One training's validation scores, of which the first leads, or why it has none.

    An `accident`, such as running out of memory, may not happen again, so it is not remembered.
    """

    scores: dict[str, float] = field(default_factory=dict)
    error: str = ""
    accident: bool = False

    @property
    def metric(self) -> str:
        return next(iter(self.scores))

    @property
    def score(self) -> float:
        return self.scores[self.metric]

    def __str__(self) -> str:
        return f"failed: {self.error}" if self.error else f"{self.metric} {self.score:.5g}"


@dataclass(frozen=True)
class Trial:
    """A point of the search, and its result with each seed."""

    number: int
    point: Point
    results: dict[int, TrainingResult] = field(default_factory=dict)

    @property
    def error(self) -> str:
        """Settings that fail with any seed are not ones to recommend."""
        return next((result.error for result in self.results.values() if result.error), "")

    @property
    def metric(self) -> str:
        return next(iter(self.results.values())).metric

    @property
    def scores(self) -> list[float]:
        return [result.score for result in self.results.values()]

    @property
    def score(self) -> float:
        return fmean(self.scores)

    @property
    def loss(self) -> float:
        """The score, turned so that lower is better."""
        if self.error:
            return math.inf
        return -self.score if METRICS[self.metric].higher_is_better else self.score


def best_first(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: (trial.loss, trial.number))


def spell(value: Any) -> str:
    """A setting's value as it is typed."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def describe(point: Point) -> str:
    return " ".join(f"{key}={spell(value)}" for key, value in point.items())
