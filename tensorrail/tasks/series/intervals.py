"""Conformal intervals: quantiles of validation errors, in units of the volatility at each origin."""

import math

import numpy as np
from scipy.special import ndtri

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.data.storage.windows import Windowing
from tensorrail.tasks.series.spans import outcomes

LEVELS = (80, 95)
VOLATILITY_ROWS, MIN_CHANGES = 100, 3
MAX_ORIGINS, MAX_FEEDBACKS = 5000, 40_000


def sample_origins(dataset: Dataset, part: Part, window: Windowing, steps: int) -> np.ndarray:
    """Evenly spread origins whose next step is in `part`, as many as can be forecast in about a second."""
    groups = dataset.timeline()[2]
    usable = ~np.isnan(dataset.targets[:-1]) & (groups[:-1] == groups[1:]) & (dataset.parts[1:] == part)
    origins = np.flatnonzero(usable)
    most = min(MAX_ORIGINS, max(100, MAX_FEEDBACKS // math.ceil(steps / window.horizon)))
    return origins[np.linspace(0, len(origins) - 1, min(most, len(origins))).astype(int)]


def actuals(dataset: Dataset, origins: np.ndarray, steps: int) -> np.ndarray:
    """[origins, steps] of what followed each origin; NaN in a gap, and past the part of its first step."""
    return outcomes(dataset, origins, steps, dataset.parts[origins + 1, None])


def calibrate(
    dataset: Dataset, window: Windowing, origins: np.ndarray, forecasts: np.ndarray
) -> dict[int, list[float]]:
    """Half-widths for each level and step ahead."""
    found = actuals(dataset, origins, forecasts.shape[1])
    with np.errstate(all="ignore"):
        errors = np.abs(_scaled(dataset, found) - _scaled(dataset, forecasts)) / volatility(
            dataset, window, origins
        )
    ranked = [np.sort(column[np.isfinite(column)]) for column in errors.T]
    widths: dict[int, list[float]] = {level: [] for level in LEVELS}
    for level, so_far in widths.items():
        for step, column in enumerate(ranked, 1):
            # A step with few errors, or none, grows from the one before it as a random walk's does.
            grown = so_far[-1] * math.sqrt(step / (step - 1)) if so_far else 0.0
            measured = _quantile(column, level / 100) if len(column) else 0.0
            so_far.append(measured if len(column) >= 20 else max(measured, grown))
    return widths


def bands(
    dataset: Dataset, origins: np.ndarray, forecasts: np.ndarray, volatility: np.ndarray, widths: list[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper ends, each [origins, steps]; NaN past the calibrated steps."""
    steps = forecasts.shape[1]
    reach = volatility * np.array((widths + [np.nan] * steps)[:steps])
    if dataset.scaling.logarithm:
        return forecasts * np.exp(-reach), forecasts * np.exp(reach)
    stays_positive = dataset.scaling.never_negative & (dataset.targets[origins, None] >= 0) & (forecasts >= 0)
    return np.maximum(forecasts - reach, np.where(stays_positive, 0, -np.inf)), forecasts + reach


def _quantile(ranked: np.ndarray, level: float) -> float:
    """The conformal quantile. With too few errors to reach it, the largest is stretched by a normal tail."""
    count = len(ranked)
    if (rank := math.ceil((count + 1) * level)) <= count:
        return float(ranked[rank - 1])
    return float(ranked[-1] * ndtri(0.5 + level / 2) / ndtri(0.5 + count / (count + 1) / 2))


def _scaled(dataset: Dataset, values: np.ndarray) -> np.ndarray:
    return np.log(np.where(values > 0, values, np.nan)) if dataset.scaling.logarithm else values


def volatility(dataset: Dataset, window: Windowing, origins: np.ndarray) -> np.ndarray:
    """[origins, 1]: the mean change over a season just before each origin."""
    values, starts = _scaled(dataset, dataset.targets), dataset.bounds()[0]
    change = np.abs(values - np.roll(values, window.season))
    known = np.isfinite(change) & (np.arange(len(values)) - starts >= window.season)
    sums, counts = (np.concatenate([[0], np.cumsum(terms)]) for terms in (np.where(known, change, 0), known))
    lately = np.maximum(starts[origins], origins + 1 - max(VOLATILITY_ROWS, window.length))
    recent, ever = (
        (sums[origins + 1] - sums[first]) / np.maximum(counts[origins + 1] - counts[first], 1)
        for first in (lately, starts[origins])
    )
    typical = np.maximum(recent, ever / 2)  # A flat stretch is no promise.
    unknown = (typical == 0) | (counts[origins + 1] - counts[starts[origins]] < MIN_CHANGES)
    return np.maximum(typical, unknown * dataset.scaling.usual_change)[:, None]
