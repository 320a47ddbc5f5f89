"""Assign each row to training, validation or test."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Split


def at_random(dataset: Dataset, split: Split) -> np.ndarray:
    return _stratified(dataset, split, np.zeros(len(dataset.targets), int))


def by_class(dataset: Dataset, split: Split) -> np.ndarray:
    schema = dataset.schema
    if len(schema.classes) < 2:
        raise UserError(f"{schema.target.name!r} has only one class, {schema.classes[0]!r}; two are needed")
    return _stratified(dataset, split, dataset.targets.astype(int))


def by_time(dataset: Dataset, split: Split) -> np.ndarray:
    """The latest rows are for test, and those before them for validation.

    Dated series are all cut at the same two times, as one series' future can tell of another's.
    Numbered series share no clock, so they are lined up at their ends.
    """
    calendar, times, groups = dataset.timeline()
    known = ~np.isnan(dataset.targets)
    clock = times
    if calendar.unit == "number" and groups[-1] > 0:
        clock = np.arange(len(times)) - dataset.bounds()[1]
    ticks, rows = np.unique(clock[known], return_counts=True)
    held_out: list[int] = []
    for size in (split.test, split.validation):
        from_end = np.cumsum(rows[::-1][sum(held_out) :])
        held_out.append(int(size if size >= 1 else np.searchsorted(from_end, _rows(size, known.sum())) + 1))
    starts = ticks[np.maximum(len(ticks) - np.cumsum(held_out)[::-1], 0)]
    return np.searchsorted(starts, clock, side="right")


def _rows(size: float, total: int) -> int:
    return int(size) if size >= 1 else max(1, round(size * total))


def _stratified(dataset: Dataset, split: Split, strata: np.ndarray) -> np.ndarray:
    """Deal the rows out in an order in which every stratum is evenly spread, or else newest first."""
    parts = dataset.parts.copy()
    free = np.flatnonzero(parts != Part.TEST)
    shuffled = np.random.default_rng(split.seed).permutation(free)
    shuffled = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sorted_strata = strata[shuffled]
    rank = np.arange(len(free)) - np.searchsorted(sorted_strata, sorted_strata)
    # Each stratum's last row sorts to the very end, so that even the rarest class is trained on.
    sizes = np.bincount(sorted_strata)[sorted_strata]
    order = shuffled[np.argsort(np.where(rank == sizes - 1, 1, (rank + 0.5) / sizes), kind="stable")]
    if dataset.times is not None:
        order = np.argsort(dataset.times, kind="stable")[::-1]
    test = _rows(split.test, len(free)) if len(free) == len(parts) else 0
    parts[order[:test]] = Part.TEST
    parts[order[test : test + _rows(split.validation, len(free))]] = Part.VALIDATION
    parts[free] = parts[_first_copies(dataset.values)[free]]
    return parts


def _first_copies(values: np.ndarray) -> np.ndarray:
    """For each row, the first with the same inputs. A copy of a test row must not be trained on.

    Where the columns allow so few combinations that rows agree by chance, every row stands alone.
    """
    flat = values.reshape(len(values), -1)
    combinations = 1
    for column in flat.T:
        combinations *= len(np.unique(column[:100_000]))
        if combinations > len(flat) ** 2:
            hashes = np.fromiter((hash(row.tobytes()) for row in flat), np.int64, len(flat))
            _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
            return first[inverse]
    return np.arange(len(flat))
