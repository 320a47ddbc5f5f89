"""Find a series' season from the rows before its test span."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part

MAX_SERIES, MAX_ROWS, MAX_SEASON = 50, 20_000, 2016


def find_season(dataset: Dataset, longest: int) -> int:
    """The lag at which changes repeat best; 1 if none does. A calendar's cycles are tried before others.

    Months and quarters have too few years to prove a season, so theirs is taken on trust.
    """
    longest = min(longest, MAX_SEASON)
    if longest < 2:
        return 1
    changes = [np.diff(values) for values in _untested_series(dataset)]
    likeness = np.mean([_autocorrelation(change, longest + 1) for change in changes], axis=0)
    chance = 3 / np.sqrt(max(sum(map(len, changes)), 1))
    peaks = [
        lag for lag in range(2, longest // 2 + 1) if likeness[lag - 1] < likeness[lag] >= likeness[lag + 1]
    ]
    calendar = dataset.timeline()[0]
    cycles = [lag for lag in calendar.seasons if 1 < lag <= longest]
    if cycles and calendar.unit == "month":
        return cycles[0]
    for lags, least in ((cycles, max(0.1, chance)), (peaks, max(0.3, 1.5 * chance))):
        if lags and (best := likeness[lags].max()) > least:
            return next(lag for lag in lags if likeness[lag] >= 0.9 * best)  # Multiples repeat as well.
    return 1


def _untested_series(dataset: Dataset) -> list[np.ndarray]:
    untested = dataset.parts != Part.TEST
    groups = dataset.timeline()[2][untested]
    series = np.split(dataset.targets[untested], np.flatnonzero(np.diff(groups)) + 1)
    return [values[-MAX_ROWS:] for values in series[:: len(series) // MAX_SERIES + 1]]


def _autocorrelation(changes: np.ndarray, longest: int) -> np.ndarray:
    """At lags 0 to `longest`. Freak changes are cut down, and gaps count as no change."""
    known = changes[~np.isnan(changes)]
    if len(known) < 3 or np.ptp(known) == 0:
        return np.zeros(longest + 1)
    limit = 4 * known.std()
    centered = np.nan_to_num(changes - known.mean()).clip(-limit, limit)
    sums = np.fft.irfft(np.abs(np.fft.rfft(centered, 2 * (len(changes) + longest))) ** 2)
    return sums[: longest + 1] / sums[0]
