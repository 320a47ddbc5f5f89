"""Held-out cases: what really happened, what the naive rules said, and which cases vary together."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.evaluation.metrics import METRICS, Truth, has_rare_class, metrics_for
from tensorrail.models.card import Card
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.register import TaskStep

Scores = dict[str, float | None]
METRIC_OF_LOSS = {"squared": "rmse", "absolute": "mae", "asymmetric": "cost"}


@dataclass(frozen=True)
class HeldOut:
    """Attributes:
    rows: The cases that are scored: all that were given, or a sample where those are too many.
    rules: Each naive rule's predictions.
    occasions, overlap: As `significance` takes them.
    moments: Where a table has times: each case's time, numbered from 0.
    metrics: The names of those that apply.
    """

    rows: np.ndarray
    truth: Truth
    rules: dict[str, np.ndarray]
    occasions: np.ndarray
    overlap: int | None
    moments: np.ndarray | None = None
    metrics: tuple[str, ...] = ()

    def scores(self, predicted: np.ndarray, leading: str) -> Scores:
        """With the leading one first. One that is undefined is None."""
        names = dict.fromkeys([leading, *self.metrics])
        scores = {name: METRICS[name].score(self.truth, predicted) for name in names}
        return {name: score if math.isfinite(score) else None for name, score in scores.items()}


class Scoring(TaskStep, ABC):
    usual_metric: str  # For a loss that names none.

    @abstractmethod
    def held_out(self, card: Card, dataset: Dataset, rows: np.ndarray) -> HeldOut:
        """`rows` are the cases of the validation or the test part."""


def held_out(card: Card, dataset: Dataset, rows: np.ndarray) -> HeldOut:
    cases = Scoring.of(card.schema.task)().held_out(card, dataset, rows)
    truth = replace(cases.truth, costs=card.costs, decision=card.calibration.decision)
    return replace(cases, truth=truth, metrics=tuple(metrics_for(card.schema, card.costs)))


def metric_of_loss(card: Card) -> str:
    return METRIC_OF_LOSS.get(card.loss, Scoring.of(card.schema.task).usual_metric)


def smooth_metric(card: Card) -> str:
    """One that moves with every case, where accuracy moves with few."""
    return "log_loss" if card.schema.classes else metric_of_loss(card)


def leading_metric(card: Card, settings: Evaluate) -> str:
    """The one that `show`, sweeps and the verdict follow."""
    if settings.metric or not card.schema.classes:
        return settings.metric or metric_of_loss(card)
    return "cost" if card.costs else "roc_auc" if has_rare_class(card.schema) else "accuracy"
