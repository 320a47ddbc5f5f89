"""Score a model on some cases, beside the naive rules of its task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.evaluation import metrics
from tensorrail.models.predictor import Model
from tensorrail.tasks.series import intervals, naive
from tensorrail.tasks.series.encoding import Forecasting

Scores = dict[str, float]


@dataclass(frozen=True)
class Outcome:
    """A model's predictions for some cases, and how to judge them or any others.

    measure: Predictions to scores. The first leads: tables show it and sweeps rank by it.
    losses: Predictions to one loss for each occasion, in order.
    rules: Each naive rule's predictions.
    overlap: How many neighbouring occasions share their errors; 0 where their order means nothing.
    """

    actual: np.ndarray
    predicted: np.ndarray
    measure: Callable[[np.ndarray], Scores]
    losses: Callable[[np.ndarray], np.ndarray]
    rules: dict[str, np.ndarray]
    overlap: int = 0

    @property
    def scores(self) -> Scores:
        return self.measure(self.predicted)


def judge_regression(model: Model, dataset: Dataset, rows: np.ndarray) -> Outcome:
    actual, train = dataset.targets[rows], model.card.train

    def measure(predicted: np.ndarray) -> Scores:
        scores = {"rmse": metrics.rmse(actual, predicted), "mae": metrics.mae(actual, predicted)}
        if model.card.loss == "asymmetric":
            scores["cost"] = metrics.cost(actual, predicted, train.too_low_cost, train.too_high_cost)
        return scores

    mean = np.full(len(rows), dataset.targets[dataset.parts == Part.TRAIN].mean())
    return Outcome(
        actual, model.predict(dataset.values[rows]), measure, lambda p: (p - actual) ** 2, {"mean": mean}
    )


def judge_classification(model: Model, dataset: Dataset, rows: np.ndarray) -> Outcome:
    actual, classes = dataset.targets[rows].astype(int), len(dataset.meaning.classes)

    def measure(probabilities: np.ndarray) -> Scores:
        return {
            "accuracy": metrics.accuracy(actual, probabilities),
            "balanced_accuracy": metrics.balanced_accuracy(actual, probabilities),
            "log_loss": metrics.log_loss(actual, probabilities),
        }

    counts = np.bincount(dataset.targets[dataset.parts == Part.TRAIN].astype(int), minlength=classes)
    rules = {"majority class": np.broadcast_to(counts / counts.sum(), (len(rows), classes))}
    return Outcome(
        actual, model.predict(dataset.values[rows]), measure, lambda p: 1.0 * (p.argmax(1) != actual), rules
    )


def judge_forecasting(
    model: Model, dataset: Dataset, origins: np.ndarray, steps: int | None = None
) -> Outcome:
    task = cast(Forecasting, model.task)
    steps = steps or task.window.horizon
    actual, (calendar, times, groups) = intervals.actuals(dataset, origins, steps), dataset.timeline()
    scale = naive.in_sample_error(dataset, task.window.season, Part(dataset.parts[origins[0] + 1]))[
        groups[origins]
    ]

    def measure(predicted: np.ndarray) -> Scores:
        return {
            "mae": metrics.mae(actual, predicted),
            "rmse": metrics.rmse(actual, predicted),
            "mase": metrics.mase(actual, predicted, scale),
            "smape": metrics.smape(actual, predicted),
        }

    # Series share their shocks, so all forecasts made at one time are one occasion. Where each
    # series has a single origin, the series are the only occasions there are.
    clock = times[origins] if calendar.unit != "number" else origins - dataset.bounds()[1][origins]
    single = len(np.unique(clock)) == 1
    occasions = np.unique(groups[origins] if single else clock, return_inverse=True)[1]

    def losses(predicted: np.ndarray) -> np.ndarray:
        return np.bincount(occasions, np.nansum(np.abs(predicted - actual), axis=1))

    predicted = task.forecast(model.predict, dataset, origins, steps)
    rules = naive.forecasts(dataset, origins, steps, task.window.season)
    return Outcome(actual, predicted, measure, losses, rules, overlap=0 if single else steps)


JUDGES: dict[str, Callable[[Model, Dataset, np.ndarray], Outcome]] = {
    "regression": judge_regression,
    "classification": judge_classification,
    "forecasting": judge_forecasting,
}


def judge(model: Model, dataset: Dataset, rows: np.ndarray) -> Outcome:
    return JUDGES[dataset.meaning.task](model, dataset, rows)
