"""Whether a model differs from its baseline by more than chance: a Diebold–Mariano test."""

import numpy as np

LEVEL = 0.05
MAX_TERMS = 100
BEATS = "beats the baseline"


def p_value(gains: np.ndarray, overlap: int) -> float | None:
    """Two-sided, for a mean gain of 0. None where there are too few independent occasions to tell.

    Forecasts from neighbouring origins share errors, so the variance is taken from the slowest cosine
    waves in the gains, each much longer than the overlap. The statistic then follows Student's t with
    one degree of freedom a wave (the equal-weighted cosine estimator).
    """
    count = len(gains)
    if not overlap:  # Independent cases: the paired t-test.
        return (
            student_tails(abs(gains.mean()) * count**0.5, gains.std(ddof=1), count - 1) if count > 2 else None
        )
    terms = min(int(0.4 * count ** (2 / 3)), count // (2 * overlap), MAX_TERMS)
    if terms < 2:
        return None
    phase = np.pi * (np.arange(count) + 0.5) / count
    variance = np.mean([2 / count * (np.cos(wave * phase) @ gains) ** 2 for wave in range(1, terms + 1)])
    return student_tails(abs(gains.mean()) * count**0.5, float(variance) ** 0.5, terms)


def student_tails(value: float, deviation: float, freedom: int) -> float:
    """P(|T| > value / deviation). With t = √freedom × tan(angle), the density is cos(angle)^(freedom − 1)."""
    angles = np.linspace(0, np.pi / 2, 20_001)
    density = np.cos(angles) ** (freedom - 1)
    return float(density[angles >= np.arctan2(value, deviation * freedom**0.5)].sum() / density.sum())


def verdict(gains: np.ndarray, chance: float | None) -> str:
    if chance is None:
        return "too few cases to tell"
    if chance >= LEVEL:
        return "no better than the baseline"
    return BEATS if gains.mean() > 0 else "worse than the baseline"
