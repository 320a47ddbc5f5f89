"""Assign each row to training, validation or test."""

import numpy as np

from tensorrail.data import hashing
from tensorrail.data.storage.dataset import LEFT_OUT, Dataset, Part
from tensorrail.settings.dataset import Split

MOST_LEFT_OUT = 0.05


def of_rows(dataset: Dataset, split: Split) -> np.ndarray:
    """For a table or images. No row is trained on whose inputs are those of a held-out row."""
    inputs = hashing.of_rows(dataset.schema.input_names, dataset.values, dataset.labels.inputs)
    hashes = inputs if dataset.hashes is None else dataset.hashes
    if agree_by_chance(dataset.values):
        alone = dataset.groups is None and not dataset.schema.name_of("key")
        return _assign(dataset, split, hashes + hashing.copy_numbers(hashes) if alone else hashes)
    parts = _without_copies(_assign(dataset, split, hashes), inputs)
    if (parts == LEFT_OUT).mean() > MOST_LEFT_OUT and dataset.groups is None:
        # Many rows are copies under other IDs, as after oversampling. Keeping them together wastes none.
        return _without_copies(_assign(dataset, split, inputs), inputs)
    return parts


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


def _assign(dataset: Dataset, split: Split, hashes: np.ndarray) -> np.ndarray:
    """Each row has a place from 0 to 1. The lowest are for test, and the next for validation.

    Without times a place follows from the row's hash alone, so no other row can move it.
    """
    parts, free = dataset.parts.copy(), dataset.parts == Part.TRAIN
    places = hashing.mixed(hashes + hashing.of_contents([str(split.seed)])) / 2.0**64
    sizes = {Part.TEST: split.test, Part.VALIDATION: split.validation}
    sizes = {part: size for part, size in sizes.items() if part not in parts}
    if dataset.times is not None:
        places = _newest_first(dataset.times, dataset.groups, places)
        sizes = {part: _rows(size, len(parts)) for part, size in sizes.items()}
    ranked, start = np.append(np.sort(places[free]), np.inf), 0.0
    for part, size in sizes.items():
        end = start + size if size < 1 else _after(ranked, start, int(size))
        parts[free & (start <= places) & (places < end)], start = part, end
    if dataset.times is not None and dataset.groups is not None:
        return _apart_in_time(parts, dataset.times)
    if dataset.times is None and Part.TRAIN in parts:
        _reach_every_part(parts, [Part.TRAIN, *sizes], places, np.where(free, _strata(dataset), -1))
    return parts


def _after(ranked: np.ndarray, start: float, rows: int) -> float:
    """The place just past that many rows from `start`, and past all that share the last one's."""
    return np.nextafter(ranked[min(int(np.searchsorted(ranked, start)) + rows, len(ranked)) - 1], np.inf)


def _newest_first(times: np.ndarray, entities: np.ndarray | None, places: np.ndarray) -> np.ndarray:
    """Rows of one time share a place. So do those of one entity, which is as old as its first row."""
    if entities is None:
        return np.unique(-times, return_inverse=True)[1].astype(float)
    first = np.full(entities.max() + 1, np.inf)
    np.minimum.at(first, entities, times)
    return np.unique(-first[entities], return_inverse=True)[1] + places


def _apart_in_time(parts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Entities that live side by side share their times. So keep training rows before a cut, and held-out
    rows from it on. The cut is that which keeps most of each part, with training rows counting twice.
    """
    cuts = np.unique(times)
    before = [
        np.searchsorted(np.sort(times[parts == part]), cuts) / max((parts == part).sum(), 1) for part in Part
    ]
    kept = before[Part.TRAIN] ** 2 * (1 - np.maximum(before[Part.VALIDATION], before[Part.TEST]))
    if not kept.any():
        return parts
    return np.where((parts == Part.TRAIN) == (times < cuts[kept.argmax()]), parts, LEFT_OUT)


def _strata(dataset: Dataset) -> np.ndarray:
    return dataset.targets.astype(int) if dataset.schema.classes else np.zeros(len(dataset.targets), int)


def _reach_every_part(parts: np.ndarray, wanted: list[Part], places: np.ndarray, strata: np.ndarray) -> None:
    """Give a class that chance kept out of a part its nearest row, from a part that can spare one."""
    sizes = np.bincount(strata[strata >= 0])
    for stratum in np.argsort(-sizes, kind="stable"):
        rows = np.flatnonzero(strata == stratum)
        for part in (part for part in wanted if part not in parts[rows]):
            units, first = np.unique(places[rows], return_index=True)
            sides = parts[rows[first]]
            spare = (np.bincount(sides, minlength=len(Part))[sides] > 1) | (part == Part.TRAIN)
            if part == Part.VALIDATION and (spare & (sides == Part.TRAIN)).any():
                spare &= sides == Part.TRAIN
            if spare.any():
                lowest = part == Part.TEST or (sides[spare] == Part.TRAIN).all()
                parts[(places == units[spare][0 if lowest else -1]) & (strata >= 0)] = part


def _without_copies(parts: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    codes = np.unique(inputs, return_inverse=True)[1]
    furthest = np.zeros(len(parts), parts.dtype)
    np.maximum.at(furthest, codes, parts)
    return np.where(parts < furthest[codes], LEFT_OUT, parts)


def agree_by_chance(values: np.ndarray) -> bool:
    """Whether the columns allow so few combinations that equal rows are different cases."""
    if values.ndim > 2:
        return False
    combinations = 1
    for column in values.T:
        if (combinations := combinations * len(np.unique(column))) > len(values) ** 2:
            return False
    return True
