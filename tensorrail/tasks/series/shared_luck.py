"""A test of chance for many series whose test span is too short to hold independent occasions.

Series share their shocks, so a model can win on all of them by one stroke of luck. How large such luck
runs is read from the history: the baseline's errors at earlier times lend their signs, which keep their
ties between series and between steps, to the errors of the test span.
"""

import numpy as np
from scipy.special import stdtr

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation
from tensorrail.evaluation.significance import FEWEST_OCCASIONS
from tensorrail.tasks.series import naive
from tensorrail.tasks.series.spans import outcomes

MOST_SHIFTS, MOST_VALUES = 60, 2**16
LEAST_OVERLAP = 0.5  # An earlier time counts if this share of the gains have a history then.


def p_value(test: Evaluation) -> float | None:
    """Two-sided, for a mean gain of 0. None where the series or their histories are too few to tell."""
    terms, dataset = METRICS[test.metric].terms, test.dataset
    some = np.arange(0, len(test.cases.rows), test.cases.truth.actual.size // MOST_VALUES + 1)
    origins, truth, baseline = test.cases.rows[some], test.cases.truth.take(some), test.baseline[some]
    if terms is None or len(np.unique(dataset.timeline()[2][origins])) < FEWEST_OCCASIONS:
        return None
    gains = np.nan_to_num(terms(truth, baseline) - terms(truth, test.predicted[some]))
    stakes = gains * np.nan_to_num(np.sign(truth.actual - baseline))
    span = int(
        _steps_into_test(dataset, origins).max() + np.flatnonzero(np.isfinite(truth.actual).any(0))[-1] + 1
    )
    stride = -(-span // 4)
    signs = (_signs(test, origins, span + shift * stride) for shift in range(MOST_SHIFTS))
    luck = np.array([found for each in signs if (found := _luck(stakes, each)) is not None])
    if (freedom := (len(luck) - 1) * stride / span) < 1:
        return None
    least = _as_if_independent(dataset, origins, gains, np.nan_to_num(terms(truth, baseline)))
    variance = max(luck.var() * (freedom + 1) / freedom, least)
    return 2 * float(stdtr(freedom, -abs(gains.sum()) / np.sqrt(variance))) if variance else 1.0


def _steps_into_test(dataset: Dataset, origins: np.ndarray) -> np.ndarray:
    tested = np.cumsum(dataset.parts == Part.TEST)
    return tested[origins] - tested[dataset.bounds(origins)[0]]


def _signs(test: Evaluation, origins: np.ndarray, shift: int) -> np.ndarray:
    """Of the baseline's errors [origins, steps] that many rows earlier; NaN before a series begins."""
    dataset, steps, starts = test.dataset, test.baseline.shape[1], test.dataset.bounds(origins)[0]
    season = test.predictor.card.windowing.season
    # Whole seasons back lie the very values that today's forecasts repeat, whose signs are no luck.
    earlier = np.maximum(origins - shift - (season > 1 and shift % season == 0), starts)
    baseline = naive.forecast(test.rule, dataset, earlier, steps, season)
    errors = outcomes(dataset, earlier, steps, Part.VALIDATION) - baseline
    return np.where((earlier > starts)[:, None], np.sign(errors), np.nan)


def _luck(stakes: np.ndarray, signs: np.ndarray) -> float | None:
    """The gain that those signs would have brought, scaled up for the cases that have none."""
    share = np.abs(stakes[np.isfinite(signs)]).sum() / (np.abs(stakes).sum() or 1)
    return float(np.nansum(stakes * signs) / share) if share >= LEAST_OVERLAP else None


def _as_if_independent(dataset: Dataset, origins: np.ndarray, gains: np.ndarray, errors: np.ndarray) -> float:
    """The variance of the gain if the series shared nothing, which is the least it can be.

    A large series gains more than a small one by no luck, so each is set against its share of the errors.
    """
    series = np.unique(dataset.timeline()[2][origins], return_inverse=True)[1]
    surplus = np.bincount(series, (gains - errors * gains.sum() / (errors.sum() or 1)).sum(axis=1))
    return float(len(surplus) * surplus.var(ddof=1))
