"""Whether a live score is worse than the backtest's by more than chance, which moves both."""

import numpy as np
from scipy.special import fdtrc

from tensorrail.evaluation import significance
from tensorrail.evaluation.metrics import METRICS
from tensorrail.production.monitoring.outcomes import Outcomes
from tensorrail.production.standing import excess

MARGIN = 0.1  # Of the backtest's error.


def has_declined(live: Outcomes, backtest: dict[str, float | None], tested: float) -> bool:
    """`tested` counts the backtest's cases, or for a series the times that they span."""
    metric, cases = live.question.metric, live.cases
    score, expected = live.score(metric), backtest.get(metric)
    if score is None or expected is None or not tested or excess(metric, score, expected) <= MARGIN:
        return False
    occasions = cases.occasions.max() + 1
    if cases.overlap and (before := backtest.get("mae")) is not None:
        # A short record, or one with a break in it, can't show its own spread. At worst, each horizon's
        # mean error varies as a single exponential value does.
        now, then = (2 * max(count / cases.overlap, 1) for count in (occasions, tested))
        if not before or fdtrc(now, then, (live.score("mae") or 0) / before) < significance.LEVEL / 2:
            return True
    measure, predicted = METRICS[metric], live.predicted(metric)
    if measure.terms:
        terms = measure.terms(cases.truth, predicted).ravel()
        shares = (
            np.bincount(cases.occasions, np.nan_to_num(terms - np.nanmean(terms))) * occasions / len(terms)
        )
    else:
        shares = significance.gains(measure, cases.truth, predicted, live.baseline(metric), cases.occasions)
    if significance.p_value(shares, cases.overlap) is None:
        return False
    spread = significance.half_width(shares, cases.overlap) * (1 + occasions / tested) ** 0.5
    power = 2 if measure.root else 1
    return bool(abs(score**power - expected**power) > spread)
