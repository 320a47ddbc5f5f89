"""The scores. A metric is one function, and one line of METRICS.

Numbers are [cases], or [origins, steps] with NaN for a gap. Classes are codes [cases], and their
predictions are probabilities [cases, classes]. A score of NaN is undefined.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.evaluation.decisions import Costs, Decision, class_shares, decide
from tensorrail.evaluation.ranking import Counts, count_by_threshold

RARE = 0.4  # Of a class's even share: a fifth of the cases, where there are two classes.


@dataclass(frozen=True)
class Truth:
    """What predictions are measured against. `scale` [origins] is the naive error of each one's history."""

    actual: np.ndarray
    scale: np.ndarray | None = None
    costs: Costs | None = None
    decision: Decision | None = None

    def deciding(self, decision: Decision | None) -> Self:
        return replace(self, decision=decision)

    def take(self, cases: np.ndarray) -> Self:
        return replace(
            self, actual=self.actual[cases], scale=None if self.scale is None else self.scale[cases]
        )


Terms = Callable[[Truth, np.ndarray], np.ndarray]


def squared_errors(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    return (predicted - truth.actual) ** 2


def absolute_errors(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    return np.abs(predicted - truth.actual)


def scaled_errors(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    """A series whose history never changed has no scale, and is left out."""
    assert truth.scale is not None
    return absolute_errors(truth, predicted) / np.where(truth.scale > 0, truth.scale, np.nan)[:, None]


def symmetric_percentage_errors(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    """From 0 to 200, as in the M4 competition. Forecasting 0 for 0 is no error."""
    size = np.abs(truth.actual) + np.abs(predicted)
    return 200 * absolute_errors(truth, predicted) / np.where(size > 0, size, 1)


def costs(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    assert truth.costs
    if truth.decision:
        positive = truth.decision.positive
        excess = 1.0 * (decide(predicted, truth.decision) == positive) - (truth.actual == positive)
    else:
        excess = predicted - truth.actual
    return np.maximum(truth.costs.too_high * excess, -truth.costs.too_low * excess)


def weighted_percentage_errors(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    """Their mean is WAPE: the sum of the errors' sizes, as a share of the sum of the actual sizes."""
    return absolute_errors(truth, predicted) / (known_mean(np.abs(truth.actual)) or np.nan)


def bias(truth: Truth, predicted: np.ndarray) -> float:
    """How far the forecasts' total is above the actual one, as a share of the actual sizes."""
    return known_mean(predicted - truth.actual) / (known_mean(np.abs(truth.actual)) or np.nan)


def explained_variances(truth: Truth, predicted: np.ndarray) -> np.ndarray:
    return 1 - squared_errors(truth, predicted) / (np.nanvar(truth.actual) or np.nan)


def right_answers(truth: Truth, probabilities: np.ndarray) -> np.ndarray:
    return 1.0 * (decide(probabilities, truth.decision) == truth.actual)


def balanced_right_answers(truth: Truth, probabilities: np.ndarray) -> np.ndarray:
    """Weighted so that a rare class counts as much as a common one."""
    counts = np.bincount(truth.actual)
    return right_answers(truth, probabilities) * counts[counts > 0].mean() / counts[truth.actual]


def log_losses(truth: Truth, probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities[np.arange(len(truth.actual)), truth.actual].clip(1e-15))


def roc_auc(truth: Truth, probabilities: np.ndarray) -> float:
    curves = curves_by_class(truth, probabilities).values()
    return known_mean(np.array([np.trapezoid(curve.recall, curve.false_alarm_rate) for curve in curves]))


def average_precision(truth: Truth, probabilities: np.ndarray) -> float:
    curves = curves_by_class(truth, probabilities).values()
    return known_mean(np.array([np.diff(curve.recall) @ curve.precision[1:] for curve in curves]))


def precision(truth: Truth, probabilities: np.ndarray) -> float:
    hits, found, _ = _tallies(truth, probabilities)
    return known_mean(hits / np.maximum(found, 1))


def recall(truth: Truth, probabilities: np.ndarray) -> float:
    hits, _, present = _tallies(truth, probabilities)
    return known_mean(hits / present)


def f1(truth: Truth, probabilities: np.ndarray) -> float:
    hits, found, present = _tallies(truth, probabilities)
    return known_mean(2 * hits / (found + present))


def curves_by_class(truth: Truth, probabilities: np.ndarray) -> dict[int, Counts]:
    """Each scored class against the rest, where both occur."""
    codes = _scored_classes(truth) if np.ptp(truth.actual) else []
    return {code: count_by_threshold(truth.actual == code, probabilities[:, code]) for code in codes}


def coverage(actual: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    return known_mean(np.where(np.isnan(actual), np.nan, (lower <= actual) & (actual <= upper)))


def known_mean(terms: np.ndarray) -> float:
    known = ~np.isnan(terms)
    return float(terms.mean(where=known)) if known.any() else math.nan


def _scored_classes(truth: Truth) -> list[int]:
    """The positive class of two. Of more, the score is the mean over those that occur."""
    present = np.unique(truth.actual).tolist()
    return [code for code in present if not truth.decision or code == truth.decision.positive]


def _tallies(truth: Truth, probabilities: np.ndarray) -> list[np.ndarray]:
    """For each scored class: how often it was rightly answered, answered at all, and there."""
    answers, size = decide(probabilities, truth.decision), probabilities.shape[1]
    groups = answers[answers == truth.actual], answers, truth.actual
    return [np.bincount(codes, minlength=size)[_scored_classes(truth)] for codes in groups]


Subject = Literal["numbers", "series", "classes", "costs"]


@dataclass(frozen=True)
class Metric:
    """`terms` gives a value for each prediction, of which the score is the mean, or else there is `whole`."""

    subject: Subject
    terms: Terms | None = None
    whole: Callable[[Truth, np.ndarray], float] | None = None
    root: bool = False
    higher_is_better: bool = False
    of_mean: bool = False  # It judges a forecast's mean. The others judge its median.
    of_probabilities: bool = False  # The other metrics of classes judge the class that is answered.
    signed: bool = False  # 0 is best, so it can't rank models as it stands.

    def score(self, truth: Truth, predicted: np.ndarray) -> float:
        if self.terms:
            return known_mean(self.terms(truth, predicted)) ** (0.5 if self.root else 1)
        assert self.whole
        return self.whole(truth, predicted)

    def error(self, truth: Truth, predicted: np.ndarray) -> float:
        """The score, turned so that lower is better. An undefined one is the worst."""
        score = self.score(truth, predicted)
        return math.inf if math.isnan(score) else -score if self.higher_is_better else score


METRICS = {
    "rmse": Metric("numbers", squared_errors, root=True, of_mean=True),
    "mae": Metric("numbers", absolute_errors),
    "r2": Metric("numbers", explained_variances, higher_is_better=True, of_mean=True),
    "mase": Metric("series", scaled_errors),
    "smape": Metric("series", symmetric_percentage_errors),
    "wape": Metric("series", weighted_percentage_errors),
    "bias": Metric("series", whole=bias, of_mean=True, signed=True),
    "cost": Metric("costs", costs),
    "accuracy": Metric("classes", right_answers, higher_is_better=True),
    "balanced_accuracy": Metric("classes", balanced_right_answers, higher_is_better=True),
    "log_loss": Metric("classes", log_losses, of_probabilities=True),
    "roc_auc": Metric("classes", whole=roc_auc, higher_is_better=True, of_probabilities=True),
    "average_precision": Metric(
        "classes", whole=average_precision, higher_is_better=True, of_probabilities=True
    ),
    "precision": Metric("classes", whole=precision, higher_is_better=True),
    "recall": Metric("classes", whole=recall, higher_is_better=True),
    "f1": Metric("classes", whole=f1, higher_is_better=True),
}


def metrics_for(schema: Schema, costs: Costs | None) -> list[str]:
    suits = {
        "numbers": not schema.classes,
        "series": schema.calendar,
        "classes": schema.classes,
        "costs": costs,
    }
    return [name for name, metric in METRICS.items() if suits[metric.subject]]


def has_rare_class(schema: Schema) -> bool:
    """Whether always answering the others would look accurate."""
    shares = class_shares(schema)
    return bool(shares.min() < RARE / len(shares))
