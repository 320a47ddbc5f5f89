"""`comparison` in metrics.json: the verdict on a model beside its baseline."""

from typing import Any

import numpy as np

from tensorrail.evaluation import few_times, significance
from tensorrail.evaluation.metrics import METRICS, Metric
from tensorrail.tasks.scoring import HeldOut


def compare(metric: str, cases: HeldOut, predicted: np.ndarray, baseline: np.ndarray) -> dict[str, Any]:
    """`beats` is for programs, and is None where the cases can't tell. `verdict` is for people."""
    measure, truth = METRICS[metric], cases.truth
    lead = measure.error(truth, baseline) - measure.error(truth, predicted)
    gains = significance.gains(measure, truth, predicted, baseline, cases.occasions)
    chance = chance_of(gains, measure, cases, predicted, baseline) if np.isfinite(lead) else None
    if chance is None and cases.moments is not None and 0 < lead < np.inf:
        chance = few_times.p_value(measure, cases, predicted, baseline)
    if chance is None:
        return {"metric": metric, "beats": None, "verdict": "too few cases to tell"}
    return {"metric": metric} | verdict(chance, better=lead > 0 and gains.mean() > 0, worse=lead < 0)


def chance_of(
    gains: np.ndarray, measure: Metric, cases: HeldOut, predicted: np.ndarray, baseline: np.ndarray
) -> float | None:
    """The p-value of the gains by occasion. Entities that have times must pass a test over those too."""
    chance = significance.p_value(gains, cases.overlap)
    if chance is None or cases.moments is None or cases.overlap:
        return chance
    by_moment = significance.gains(measure, cases.truth, predicted, baseline, cases.moments)
    in_time = significance.p_value(by_moment, 1)
    return None if in_time is None else max(chance, in_time)


def verdict(chance: float, better: bool, worse: bool) -> dict[str, Any]:
    """From a test's p-value, and the side on which the model's score lies."""
    significant = chance < significance.LEVEL
    beats = bool(significant and better)
    words = "beats" if beats else "worse than" if significant and worse else "no better than"
    return {"beats": beats, "verdict": f"{words} the baseline", "p_value": round(chance, 4)}
