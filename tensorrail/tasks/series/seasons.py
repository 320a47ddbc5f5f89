"""Find a series' season, and whether it multiplies or adds, from its training rows."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part

MAX_SERIES, MAX_ROWS, MAX_SEASON = 50, 20_000, 2016


def find_season(dataset: Dataset, longest: int) -> int:
    """The lag at which changes repeat best; 1 if none does. A calendar's cycles are tried before others."""
    longest = min(longest, MAX_SEASON)
    if longest < 2:
        return 1
    changes = [np.diff(values) for values in _training_series(dataset)]
    likeness = np.mean([_autocorrelation(change, longest + 1) for change in changes], axis=0)
    chance = 3 / np.sqrt(max(sum(map(len, changes)), 1))
    peaks = [lag for lag in range(2, longest + 1) if likeness[lag - 1] < likeness[lag] >= likeness[lag + 1]]
    cycles = [lag for lag in dataset.timeline()[0].seasons if 1 < lag <= longest]
    for lags, least in ((cycles, max(0.1, chance)), (peaks, max(0.3, 1.5 * chance))):
        if lags and (best := likeness[lags].max()) > least:
            return next(lag for lag in lags if likeness[lag] >= 0.9 * best)  # Multiples repeat as well.
    return 1


def swings_grow_with_level(dataset: Dataset, season: int) -> bool:
    """Whether a positive series swings in proportion to its level, as passenger counts do."""
    if np.nanmin(dataset.targets) <= 0:
        return False
    slopes = []
    for values in _training_series(dataset):
        seasons = values[: len(values) // season * season].reshape(-1, season)
        seasons = seasons[seasons.std(axis=1) > 0]
        level, swing = np.log(seasons.mean(axis=1)), np.log(seasons.std(axis=1))
        if len(seasons) >= 3 and np.ptp(level) > 0.3:
            slopes.append(np.polyfit(level, swing, 1)[0])
    return bool(slopes) and float(np.median(slopes)) > 0.6


def _training_series(dataset: Dataset) -> list[np.ndarray]:
    training = dataset.parts == Part.TRAIN
    groups = dataset.timeline()[2][training]
    series = np.split(dataset.targets[training], np.flatnonzero(np.diff(groups)) + 1)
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
