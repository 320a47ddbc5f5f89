"""pandas' offsets, for arrays of datetime64[D] of any shape."""

import numpy as np


def moved(days: np.ndarray, offset: str) -> np.ndarray:
    """By one of pandas' aliases, such as "BME" for the next business month's end."""
    import pandas as pd  # It is slow to import, and `show` needs a calendar without it.

    later = pd.DatetimeIndex(np.ravel(days)) + pd.tseries.frequencies.to_offset(offset)
    return later.to_numpy("M8[D]").reshape(np.shape(days))


def nth_weekday(days: np.ndarray, count: int, weekday: str) -> np.ndarray:
    """The `count`-th "Mon", say, after each day. A negative count goes back."""
    return moved(days, f"{count}W-{weekday.upper()}")
