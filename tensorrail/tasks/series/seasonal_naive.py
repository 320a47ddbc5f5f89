"""The seasonal naive forecast: a baseline, and what a network learns to correct."""

from collections.abc import Callable
from typing import Any

import numpy as np

SEASONS_BACK = 3  # How far it looks for a value that is not in a gap.


def seasonal_naive(
    value_at: Callable[[np.ndarray], Any], steps: int, season: int, where: Any = np.where
) -> Any:
    """For each step ahead, the latest known value at that point of the season, or else the last value.

    Args:
        value_at: From offsets [steps] before the origin, which is 0, to values [..., steps]. NaN is unknown.
        where: NumPy's, or TensorFlow's.
    """
    forecast = value_at(np.zeros(1, int))
    for seasons in range(SEASONS_BACK, 0, -1) if season > 1 else ():
        earlier = value_at(np.arange(steps) % season + 1 - seasons * season)
        forecast = where(earlier == earlier, earlier, forecast)  # NaN alone differs from itself.
    return forecast
