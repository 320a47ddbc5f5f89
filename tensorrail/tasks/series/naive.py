"""The forecasts that a model must beat. Each uses the rows up to its origin alone."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.tasks.series.seasonal_naive import seasonal_naive


def forecasts(dataset: Dataset, origins: np.ndarray, steps: int, season: int) -> dict[str, np.ndarray]:
    """Each rule's [origins, steps]. The seasons are the model's and those of the series' calendar."""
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


def medians(dataset: Dataset, origins: np.ndarray) -> np.ndarray:
    """[origins, 1]: each series' median up to its first origin."""
    starts, first, series = np.unique(dataset.bounds(origins)[0], return_index=True, return_inverse=True)
    found = [
        np.nanmedian(dataset.targets[start : end + 1])
        for start, end in zip(starts, origins[first], strict=True)
    ]
    return np.array(found)[series, None]


def in_sample_error(dataset: Dataset, season: int, before: Part) -> np.ndarray:
    """For each series, the seasonal naive MAE over the rows before a part: the denominator of MASE."""
    values, groups = dataset.targets, dataset.timeline()[2]
    change = np.abs(values[season:] - values[:-season])
    usable = (groups[season:] == groups[:-season]) & (dataset.parts[season:] < before) & ~np.isnan(change)
    series, count = groups[season:][usable], groups[-1] + 1
    return np.bincount(series, change[usable], count) / np.maximum(np.bincount(series, minlength=count), 1)
