"""Drift in a series: whether its newest rows left the level that its own past leads one to expect.

The mean of those rows is set against the rows before, and against the same rows of earlier seasons. The same
gaps, taken all along the history, show what the trend adds and how large they come by chance.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CHANCE = 0.004  # For all columns together. Real series have longer tails than Student's.
MATTERS = 0.1  # Of the level. A standard deviation of the rows is enough too.
FEWEST_WINDOWS, MOST_WINDOWS = 6, 100


class Shift(NamedTuple):
    found: float
    expected: float


class _Gap(NamedTuple):
    size: float  # Of the newest window, less the trend.
    spread: float
    limit: float


def rows_needed(window: int, seasons: Sequence[int]) -> int:
    return MOST_WINDOWS * window + 2 * max([window, *seasons])


def shift(values: np.ndarray, window: int, seasons: Sequence[int], tests: int = 1) -> Shift | None:
    """Of the last `window` of `values`, which has NaN in its gaps. `tests` is how many are run with it."""
    past, new = values[:-window], values[-window:]
    past, new = past[~np.isnan(past)], new[~np.isnan(new)]
    if len(past) < FEWEST_WINDOWS or not len(new):
        return None
    # A positive series swings in proportion to its level.
    logarithm = past.min() > 0
    means = pd.Series(values).rolling(window, min_periods=(window + 1) // 2).mean()
    means = np.log(means.clip(lower=past.min() / 100)) if logarithm else means
    gaps = [gap for each in _gaps(means, window, seasons) if (gap := _judged(each, window, CHANCE / tests))]
    if not gaps:
        return None
    best = min(gaps, key=lambda gap: gap.limit)
    size = abs(best.size)
    # No shift if another precise comparison finds none: a yearly peak differs from the month before, and the
    # year after a shift differs from the one before it.
    explained = any(gap.spread < size / 3 and gap.size * np.sign(best.size) < size / 2 for gap in gaps)
    found = float(new.mean())
    expected = float(np.exp(means.iloc[-1] - best.size) if logarithm else found - best.size)
    matters = abs(found - expected) > max(min(MATTERS * abs(expected), past.std()), 1e-9 * abs(expected))
    return Shift(found, expected) if size > best.limit and matters and not explained else None


def _gaps(means: pd.Series, window: int, seasons: Sequence[int]) -> Iterator[np.ndarray]:
    for lag in sorted({-(-window // season) * season for season in (1, *seasons)}):
        yield means.diff(lag).to_numpy()
        yield (means - sum(means.shift(back * lag) for back in range(1, 5)) / 4).to_numpy()
        if lag > window:
            yield means.diff(lag).diff(window).to_numpy()


def _judged(gaps: np.ndarray, window: int, chance: float) -> _Gap | None:
    earlier = gaps[:-window][-MOST_WINDOWS * window :]
    earlier = earlier[~np.isnan(earlier)]
    if np.isnan(gaps[-1]) or (windows := len(earlier) / window) < FEWEST_WINDOWS:
        return None
    trend = np.median(earlier)
    middle, far, furthest = np.quantile(np.abs(earlier - trend), [0.68, 0.95, 0.99])
    spread = max(middle, far / 1.96)
    limit = max(-stdtrit(windows - 1, chance / 2) * spread, 1.1 * furthest)
    return _Gap(float(gaps[-1] - trend), float(spread), float(limit))
