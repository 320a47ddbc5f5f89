"""Whether a model beats a constant on a table whose test rows have too few times for a test over time.

The rows of one time share its level, so a model can win on all of them by one lucky guess of that level.
Here the baseline is given that luck: at each time it answers the constant that turned out best there.
A lead over that comes from telling one time's rows apart, for which there are many cases.
"""

import numpy as np
from scipy.special import stdtr

from tensorrail.evaluation import significance
from tensorrail.evaluation.metrics import Metric, Truth
from tensorrail.tasks.scoring import HeldOut

CLEAR_LEAD = 0.25  # The share of the best constant's error that the model saves.
FEWEST_FOR_CLASSES = 3  # Times. With classes, an effect need only keep its sign to give a clear lead.
STEADY = 0.02  # A p-value. It is strict, since a few leads are far from normal.


def p_value(metric: Metric, cases: HeldOut, predicted: np.ndarray, baseline: np.ndarray) -> float | None:
    """Two-sided. None unless it shows a lead, as the test is too strict to show that there is none."""
    assert cases.moments is not None
    times = [np.flatnonzero(cases.moments == moment) for moment in np.unique(cases.moments)]
    best = np.empty(baseline.shape)
    for rows in times:
        best[rows] = _best_constant(metric, cases.truth.take(rows), baseline[rows])
    occasions = np.arange(len(predicted)) if cases.overlap else cases.occasions  # Rows, or entities.
    gains = significance.gains(metric, cases.truth, predicted, best, occasions)
    chance = significance.p_value(gains, None)
    if chance is None or chance >= significance.LEVEL or gains.mean() <= 0:
        return None
    truths = [(cases.truth.take(rows), rows) for rows in times]
    answers = predicted, baseline, best
    scores = np.array([[metric.score(truth, each[rows]) for truth, rows in truths] for each in answers])
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    own, naive, hindsight = 1 - scores if metric.higher_is_better else scores
    # What tells the rows apart may change with time too. So the lead must be steady, or clear each time.
    fewest = FEWEST_FOR_CLASSES if predicted.ndim == 2 else 1
    if len(own) >= fewest and (own < (1 - CLEAR_LEAD) * hindsight).all():
        return chance
    if len(leads := naive - own) < 2 or leads.mean() <= 0:
        return None
    with np.errstate(divide="ignore"):
        statistic = leads.mean() / leads.std(ddof=1) * len(leads) ** 0.5
    in_time = 2 * float(stdtr(len(leads) - 1, -statistic))
    return max(chance, in_time) if in_time < STEADY else None


def _best_constant(metric: Metric, truth: Truth, baseline: np.ndarray) -> np.ndarray:
    """One answer for all of these rows, chosen with their true values in view."""
    actual = truth.actual
    if baseline.ndim == 2:
        shares = np.bincount(actual, minlength=baseline.shape[1]) / len(actual)
        constants = [shares, *np.eye(2)] if truth.decision else [shares]
    else:
        costs = truth.costs
        level = costs.too_low / (costs.too_low + costs.too_high) if costs else 0.5
        constants = [actual.mean(), *np.quantile(actual, [0.5, level])]
    answers = [*(np.broadcast_to(each, baseline.shape) for each in constants), baseline]
    return min(answers, key=lambda each: metric.error(truth, each))
