"""Whether a model differs from its baseline by more than chance. Every test is two-sided.

An occasion is what varies by chance on its own: a row, all the rows of one entity, or all those of one time.
A gain is how much better the model did than the baseline on one occasion.
"""

import numpy as np
from scipy.special import bdtr, ndtr, stdtr, stdtrit

from tensorrail.evaluation.metrics import Metric, Truth

LEVEL = 0.05
FEWEST_OCCASIONS = 6  # With fewer, not even winning them all is significant.
FEWEST_OF_A_CLASS = 5
MAX_WAVES = 100
FLIPS, MOST_FLIPPED = 9999, 400
JACKKNIFE_GROUPS, JACKKNIFE_VALUES = 200, 2**24


def gains(
    metric: Metric, truth: Truth, predicted: np.ndarray, baseline: np.ndarray, occasions: np.ndarray
) -> np.ndarray:
    """[occasions], in their order. `occasions` [cases] numbers them from 0."""
    if metric.terms:
        terms = metric.terms(truth, baseline) - metric.terms(truth, predicted)
        by_case = np.nansum(terms.reshape(len(occasions), -1), axis=1)
        return np.bincount(occasions, -by_case if metric.higher_is_better else by_case)
    cases = _of_sizeable_classes(truth.actual)
    occasions = np.unique(occasions[cases], return_inverse=True)[1]
    return _pseudovalues(metric, truth.take(cases), predicted[cases], baseline[cases], occasions)


def p_value(gains: np.ndarray, overlap: int | None) -> float | None:
    """For a mean gain of 0. None where there are too few independent occasions to tell.

    Args:
        overlap: For occasions in time, how many neighbours share their cases; None for independent ones.
    """
    if len(gains) < FEWEST_OCCASIONS or not np.isfinite(gains).all():
        return None
    independent = _by_sign_flips(gains[gains != 0])
    if overlap is None:
        return independent
    in_time = _by_cosine_waves(gains, overlap)
    return None if in_time is None else max(in_time, independent)


def half_width(gains: np.ndarray, overlap: int | None) -> float:
    """Of Student's interval for the mean gain, where `p_value` can tell."""
    estimates = [(float(gains.var(ddof=1)), len(gains) - 1)]
    if overlap is not None and (in_time := _variance_in_time(gains, overlap)):
        estimates.append(in_time)
    return max(
        float(stdtrit(freedom, 1 - LEVEL / 2)) * (variance / len(gains)) ** 0.5
        for variance, freedom in estimates
    )


def _of_sizeable_classes(actual: np.ndarray) -> np.ndarray:
    """In a mean over classes, the one or two cases of a tiny class would outweigh all the others."""
    if actual.dtype.kind == "i" and (sizeable := np.bincount(actual) >= FEWEST_OF_A_CLASS).sum() >= 2:
        return sizeable[actual]
    return np.ones(len(actual), bool)


def _pseudovalues(
    metric: Metric, truth: Truth, predicted: np.ndarray, baseline: np.ndarray, occasions: np.ndarray
) -> np.ndarray:
    """Tukey's jackknife gives each group of occasions its share of a score that is no mean."""

    def gain(cases: np.ndarray) -> float:
        some = truth.take(cases)
        return metric.error(some, baseline[cases]) - metric.error(some, predicted[cases])

    total = occasions.max() + 1
    count = min(total, JACKKNIFE_GROUPS, max(JACKKNIFE_VALUES // predicted.size, 20))
    groups = occasions * count // total
    return count * gain(groups >= 0) - (count - 1) * np.array(
        [gain(groups != group) for group in range(count)]
    )


def _by_sign_flips(gains: np.ndarray) -> float:
    """Fisher's randomization test: were the two equal, each gain might as well have been a loss."""
    if not len(gains):
        return 1.0
    if np.allclose(np.abs(gains), abs(gains[0]), atol=0):  # Wins and losses alone: McNemar's exact test.
        return min(1.0, 2 * float(bdtr(min((gains > 0).sum(), (gains < 0).sum()), len(gains), 0.5)))
    if len(gains) > MOST_FLIPPED:
        return 2 * float(ndtr(-abs(gains.sum()) / np.linalg.norm(gains)))
    sums = (np.random.default_rng(0).choice([-1.0, 1.0], (FLIPS, len(gains))) * gains).sum(axis=1)
    return (1 + int((np.abs(sums) >= abs(gains.sum()) * (1 - 1e-9)).sum())) / (1 + FLIPS)


def _by_cosine_waves(gains: np.ndarray, overlap: int) -> float | None:
    """A Diebold–Mariano test. Neighbours in time share errors, so the variance is taken from the slowest
    cosine waves in the gains, each much longer than their memory. The statistic then follows Student's t
    with one degree of freedom a wave (the equal-weighted cosine estimator).
    """
    if (estimate := _variance_in_time(gains, overlap)) is None:
        return None
    variance, waves = estimate
    if not variance:
        return float(not gains.any())
    return 2 * float(stdtr(waves, -abs(gains.mean()) * (len(gains) / variance) ** 0.5))


def _variance_in_time(gains: np.ndarray, overlap: int) -> tuple[float, int] | None:
    """The long-run variance of a gain, and the number of waves that it was taken from."""
    count = len(gains)
    most = min(int(0.4 * count ** (2 / 3)), count // (2 * overlap), MAX_WAVES)
    if most < 2:
        return None
    waves = min(most, max(int(count / (4 * _memory(gains))), 2))
    phase = np.pi * (np.arange(count) + 0.5) / count
    variance = np.mean(
        [2 / count * (np.cos(wave * phase) * gains).sum() ** 2 for wave in range(1, waves + 1)]
    )
    return float(variance), waves


def _memory(gains: np.ndarray) -> float:
    """How many neighbours tell as much as one independent occasion: the integrated autocorrelation time."""
    sums = np.fft.irfft(np.abs(np.fft.rfft(gains - gains.mean(), 2 * len(gains))) ** 2)[: len(gains)]
    if sums[0] <= 0:
        return 1.0
    return float(2 * sums[: np.argmax(sums <= 0) or len(sums)].sum() / sums[0] - 1)
