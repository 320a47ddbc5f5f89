"""How closely a column follows the target."""

import numpy as np

SAMPLE_ROWS, MIN_ROWS = 20_000, 20


def same_number(column: np.ndarray, target: np.ndarray, text: bool) -> str | None:
    if text:
        if unexplained_variance(column, target) < 1e-6 and len(np.unique(column)) < len(column) / 3:
            return "each of its values goes with one value of the target"
    elif max(correlation(column, target), correlation(_ranks(column), _ranks(target))) > 0.9999:
        return "it rises and falls exactly as the target does"
    return None


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < MIN_ROWS:
        return 0.0
    first, second = first[both] - first[both].mean(), second[both] - second[both].mean()
    size = np.sqrt((first @ first) * (second @ second))
    return float(abs(first @ second) / size) if size > 0 else 0.0


def unexplained_variance(groups: np.ndarray, values: np.ndarray) -> float:
    """The share of the values' variance that is left within the groups."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    left = values - (np.bincount(codes, values) / sizes)[codes]
    return float(left.var() / values.var()) if np.ptp(values) > 0 else 1.0


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values), values).astype(float)
