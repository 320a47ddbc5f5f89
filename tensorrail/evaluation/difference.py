"""How much better one model scores than another on the same cases, and how much of that may be chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from tensorrail.evaluation import significance
from tensorrail.evaluation.comparison import chance_of
from tensorrail.evaluation.metrics import METRICS, Metric
from tensorrail.tasks.scoring import HeldOut


@dataclass(frozen=True)
class Difference:
    """`spread` is half the width of the 95% interval, or None where the cases are too few to give one."""

    metric: str
    first: float
    second: float
    spread: float | None

    @property
    def size(self) -> float:
        """The first score minus the second."""
        return self.first - self.second

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.spread is None else (self.size - self.spread, self.size + self.spread)

    @property
    def first_leads(self) -> bool:
        return (self.size > 0) == METRICS[self.metric].higher_is_better

    @property
    def beyond_chance(self) -> bool | None:
        return None if self.spread is None else abs(self.size) > self.spread


def difference(metric: str, cases: HeldOut, first: np.ndarray, second: np.ndarray) -> Difference:
    """The interval is wide enough to hold 0 wherever the report's test would find no difference."""
    measure, truth = METRICS[metric], cases.truth
    scores = measure.score(truth, first), measure.score(truth, second)
    gains = significance.gains(measure, truth, first, second, cases.occasions)
    if (chance := chance_of(gains, measure, cases, first, second)) is None:
        return Difference(metric, *scores, None)
    spread = significance.half_width(gains, cases.overlap) * _unit(measure, cases, first, sum(scores))
    if chance >= significance.LEVEL:
        spread = max(spread, abs(scores[0] - scores[1]))
    return Difference(metric, *scores, spread)


def spread_from_chance(size: float, chance: float) -> float:
    """For a test that gives a p-value alone: the interval that a normal statistic would have with it."""
    chance = float(np.clip(chance, 1e-12, 1 - 1e-12))
    return float(abs(size) * ndtri(significance.LEVEL / 2) / ndtri(chance / 2))


def _unit(measure: Metric, cases: HeldOut, predicted: np.ndarray, both_scores: float) -> float:
    """What a mean gain of 1 is in the score."""
    if not measure.terms:
        return 1.0
    unit = (cases.occasions.max() + 1) / np.isfinite(measure.terms(cases.truth, predicted)).sum()
    return float(unit / (both_scores or 1) if measure.root else unit)  # a − b = (a² − b²) / (a + b)
