"""The quantiles that members forecast, and the few numbers that a user is given from them."""

import numpy as np
import scipy  # Its `special` loads on first use, which spares other models a fifth of a second.

LEVELS = np.array([0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.99])
MIDDLE = len(LEVELS) // 2
INTERVALS = {80: (3, 11), 95: (1, 13)}  # In percent, and the places of its ends among LEVELS.
COLUMNS = ("forecast", "median", "lower_80", "upper_80", "lower_95", "upper_95")
COLUMN_LEVELS = np.array([0.5, 0.1, 0.9, 0.025, 0.975])  # Of all those but the first, which is the mean.


def interpolation(given: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """[given, wanted]: turns quantiles at some levels into those at others, exactly for a normal curve."""
    known, asked = scipy.special.ndtri(given), scipy.special.ndtri(wanted)
    left = np.clip(np.searchsorted(known, asked) - 1, 0, len(known) - 2)
    share = (asked - known[left]) / (known[left + 1] - known[left])
    return np.eye(len(known))[:, left] * (1 - share) + np.eye(len(known))[:, left + 1] * share


def mean_weights() -> np.ndarray:
    """[LEVELS]: the mean is the area under the quantile function, whose tails go on as a normal curve's."""
    scores = np.linspace(-5, 5, 1001)
    density = np.exp(-(scores**2) / 2)
    return interpolation(LEVELS, scipy.special.ndtr(scores)) @ (density / density.sum())


def pinball(actual: np.ndarray, quantiles: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The quantile loss [...] of quantiles [..., levels]. It is doubled, to equal the median's error."""
    excess = actual[..., None] - quantiles
    return 2 * np.maximum(levels * excess, (levels - 1) * excess).mean(axis=-1)
