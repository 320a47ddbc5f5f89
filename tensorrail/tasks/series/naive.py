"""The forecasts that a model must beat. Each uses the rows up to its origin alone."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.tasks.series.seasonal_naive import seasonal_naive

CONSTANTS = ("median", "mean")


def forecasts(dataset: Dataset, origins: np.ndarray, steps: int, season: int) -> dict[str, np.ndarray]:
    """Each rule's [origins, steps]."""
    return _from_recent_values(dataset, origins, steps, season) | _constants(dataset, origins, steps)


def forecast(rule: str, dataset: Dataset, origins: np.ndarray, steps: int, season: int) -> np.ndarray:
    """One rule's, or the last value where the history is too short for that rule."""
    if rule in CONSTANTS:
        return _constants(dataset, origins, steps)[rule]
    rules = _from_recent_values(dataset, origins, steps, season)
    return rules.get(rule, rules["last value"])


def _from_recent_values(
    dataset: Dataset, origins: np.ndarray, steps: int, season: int
) -> dict[str, np.ndarray]:
    """The seasons are the model's and those of the series' calendar."""
    values, starts = dataset.targets, dataset.bounds(origins)[0][:, None]
    origin, ahead = origins[:, None], np.arange(1, steps + 1)
    last = values[origin]
    rules = {
        "last value": np.broadcast_to(last, (len(origins), steps)),
        "drift": last + ahead * (last - values[starts]) / np.maximum(origin - starts, 1),
    }

    def value_at(offsets: np.ndarray) -> np.ndarray:
        return np.where(origin + offsets < starts, np.nan, values[np.maximum(origin + offsets, 0)])

    for period in sorted({season, *dataset.timeline()[0].seasons} - {0, 1}):
        if (origin + min(steps - period, 0) >= starts).any():
            rules[f"seasonal naive {period}"] = seasonal_naive(value_at, steps, period)
    return rules


def _constants(dataset: Dataset, origins: np.ndarray, steps: int) -> dict[str, np.ndarray]:
    """Each series' median and mean up to its first origin. On spikes or noise, they beat the other rules."""
    starts, first, series = np.unique(dataset.bounds(origins)[0], return_index=True, return_inverse=True)
    levels = np.empty((len(CONSTANTS), len(starts)))
    for at, (start, end) in enumerate(zip(starts, origins[first], strict=True)):
        past = dataset.targets[start : end + 1]
        past = np.sort(past[~np.isnan(past)])  # For thousands of short series, `nanmedian` is far slower.
        levels[:, at] = (past[(len(past) - 1) // 2] + past[len(past) // 2]) / 2, past.sum() / len(past)
    return {
        name: np.broadcast_to(each[series, None], (len(origins), steps))
        for name, each in zip(CONSTANTS, levels, strict=True)
    }


def in_sample_error(dataset: Dataset, season: int, before: Part) -> np.ndarray:
    """For each series, the seasonal naive MAE over the rows before a part: the denominator of MASE."""
    values, groups = dataset.targets, dataset.timeline()[2]
    change = np.abs(values[season:] - values[:-season])
    usable = (groups[season:] == groups[:-season]) & (dataset.parts[season:] < before) & ~np.isnan(change)
    series, count = groups[season:][usable], groups[-1] + 1
    return np.bincount(series, change[usable], count) / np.maximum(np.bincount(series, minlength=count), 1)
