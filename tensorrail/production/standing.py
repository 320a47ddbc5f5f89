"""The gate's arithmetic: when one score is too far behind another, and how a build stands to its baseline."""

import math
from dataclasses import dataclass
from typing import Self

from tensorrail.evaluation.difference import Difference
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report_files import read_metrics

# Shares of the other side's error.
SMALL_MARGIN, WIDE_MARGIN = 0.02, 0.25
SURE = 0.01  # A p-value.
LEAD_KEPT = 0.25


def excess(metric: str, score: float, other: float) -> float:
    """How much more error `score` has, as a share of the other's. The error of an accuracy is 1 − it."""
    error, others = ((1 - each if METRICS[metric].higher_is_better else each) for each in (score, other))
    return error / others - 1 if others > 0 else math.inf if error > others else 0.0


def falls_short(metric: str, score: float, other: float, beyond_chance: bool | None) -> bool:
    """A few wild numbers can ruin a score and pass a test of chance, so the wide margin always holds.

    With classes, though, it holds only where there is no test: two mistakes against one are no evidence.
    """
    if beyond_chance:
        return excess(metric, score, other) > SMALL_MARGIN
    of_classes = METRICS[metric].subject in ("classes", "costs")
    return (beyond_chance is None or not of_classes) and excess(metric, score, other) > WIDE_MARGIN


def first_falls_short(found: Difference) -> bool:
    """The whole interval must lie past the small margin, as two trainings of one recipe differ too."""
    if found.spread is None:
        return falls_short(found.metric, found.first, found.second, None)
    at_best = found.first + (found.spread if METRICS[found.metric].higher_is_better else -found.spread)
    surely = excess(found.metric, at_best, found.second) > SMALL_MARGIN
    return falls_short(found.metric, found.first, found.second, surely)


@dataclass(frozen=True)
class Standing:
    """A build beside its baseline, from its report. A score is None where the metric is undefined."""

    metric: str
    score: float | None
    baseline: float | None
    rule: str
    beats: bool | None
    verdict: str
    p_value: float | None
    median: float | None = None  # Of a series: the score of its median as a constant forecast.

    @classmethod
    def of(cls, experiment: str) -> Self:
        metrics = read_metrics(experiment)
        comparison, baseline = metrics["comparison"], metrics["baseline"]
        metric = comparison["metric"]
        test = comparison["beats"], comparison["verdict"], comparison.get("p_value")
        median = metrics.get("naive", {}).get("median", {}).get(metric)
        return cls(metric, metrics["test"][metric], baseline[metric], baseline["rule"], *test, median)

    @property
    def is_worse(self) -> bool:
        if self.score is None or self.baseline is None:
            return self.baseline is not None
        beyond_chance = None if self.beats is None else self.verdict.startswith("worse")
        return falls_short(self.metric, self.score, self.baseline, beyond_chance)

    def has_lost_the_lead_of(self, earlier: Self) -> bool:
        """Shuffled or misaligned targets spoil the test cases too, so the model in use does no better."""
        return earlier._leads_clearly and not self._leads_clearly and self.lead < LEAD_KEPT * earlier.lead

    @property
    def lead(self) -> float:
        """The share of a constant answer's error that it saves."""
        constant = self.baseline if self.median is None else self.median
        return 0.0 if self.score is None or constant is None else -excess(self.metric, self.score, constant)

    @property
    def _leads_clearly(self) -> bool:
        if self.median is not None:  # A series' test of chance is against its naive rule instead.
            return self.lead > WIDE_MARGIN
        return bool(self.beats) and self.p_value is not None and self.p_value < SURE

    def __str__(self) -> str:
        ours, naive = ("undefined" if each is None else f"{each:.4g}" for each in (self.score, self.baseline))
        return f"{self.metric} {ours} against {naive} for {self.rule}"
