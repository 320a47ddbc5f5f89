"""The signs of a broken export, in a new dataset beside the old."""

from collections.abc import Iterator

import numpy as np

from tensorrail.data import hashing
from tensorrail.data.calendars.calendar import as_dates
from tensorrail.data.storage.dataset import Dataset
from tensorrail.phrases import listed

KEPT_SHARE = 0.75  # Of the old rows.
SCALE_JUMP = 5
FEWEST_VALUES = 3  # To judge a scale by.
LONE_JUMP = 20  # How far outside all the old sizes fewer added values must lie, such as a week's one.
EARLIEST_DATE = 1e7  # A table's times are seconds since 1970 from here on, and step numbers below.


def warning_signs(old: Dataset, new: Dataset) -> Iterator[str]:
    """Rows from before the new data's first time have rolled out of its window, and are not missed."""
    before, after = (np.count_nonzero(~np.isnan(each.targets)) for each in (old, new))
    if after < KEPT_SHARE * before:
        yield f"it has far fewer rows, {after:,} against {before:,}"
    expected = ~np.isnan(old.targets) & _overlap(old, new)
    if old.schema.classes:
        classes = [old.schema.classes[int(code)] for code in np.unique(old.targets[expected])]
        if lost := [name for name in classes if name not in new.schema.classes]:
            yield f"it has lost the {_listed('class', 'classes', lost)}"
    if (end := _times(new).max()) < (old_end := _times(old).max()):
        yield f"its last date moved back, from {_show(old, old_end)} to {_show(old, end)}"
    if old.schema.name_of("entity") and old.schema.calendar:
        yield from _series_signs(old, new, expected)
    yield from _lost_columns(old, new)
    yield from _column_signs(old, new)


def _series_signs(old: Dataset, new: Dataset, expected: np.ndarray) -> Iterator[str]:
    before, after = _extents(old, expected), _extents(new, ~np.isnan(new.targets))
    if lost := [name for name in before if name not in after]:
        yield f"it has lost the {_listed('series', 'series', lost)}"
    pairs = {name: (before[name], after[name]) for name in before if name in after}
    short = [name for name, (was, now) in pairs.items() if now[0] < KEPT_SHARE * was[0] or now[1] < was[1]]
    if short:
        yield f"it ends earlier or has far fewer rows for the {_listed('series', 'series', short)}"


def _extents(dataset: Dataset, rows: np.ndarray) -> dict[str, tuple[int, float]]:
    """Each series' count of those rows, and the last time among them."""
    _, times, groups = dataset.timeline()
    codes, counts = np.unique(groups[rows], return_counts=True)
    ends = times[rows][np.cumsum(counts) - 1]
    return {
        dataset.labels.groups[code]: (count, end)
        for code, count, end in zip(codes, counts, ends, strict=True)
    }


def _lost_columns(old: Dataset, new: Dataset) -> Iterator[str]:
    """A sparse column's few values may roll out of a window, and are then not missed."""
    overlap, after = _overlap(old, new), _cells(new)
    for name, was in _cells(old).items():
        had_values, had_nonzero = (
            rows[overlap].any() or rows.mean() > 0.5 for rows in (~np.isnan(was), np.abs(was) > 0)
        )
        if had_values and name not in after:  # A table leaves out an empty column.
            yield f"the input {name!r} is gone, empty or no longer usable"
        elif had_values and np.isnan(after[name]).all():
            yield f"{name!r} is all empty"
        elif had_nonzero and not (np.abs(after[name]) > 0).any():
            yield f"{name!r} is all zero"


def _column_signs(old: Dataset, new: Dataset) -> Iterator[str]:
    units = {column.name: column.unit for column in old.schema.columns}
    for column in new.schema.columns:
        if column.unit and units.get(column.name) not in (None, column.unit):
            yield f"{column.name!r} is in {column.unit}, and was in {units[column.name]}"
    before, after = _numbers(old), _numbers(new)
    if not (shared := [name for name in before if name in after]):
        return
    kept, batches = _kept_and_added(old, new)
    # Where the two overlap in time they are compared there, so that growth is not taken for a jump.
    overlap = _overlap(old, new)
    for name in shared:
        jumps = (_jump(before[name], after[name][added], beyond_range=True) for added in batches)
        if jump := _jump(before[name][overlap], after[name][kept]):
            yield f"the scale of {name!r} jumped, {jump}"
        elif jump := next(filter(None, jumps), ""):
            yield f"the scale of {name!r} jumped in the added rows, {jump}"


def _kept_and_added(old: Dataset, new: Dataset) -> tuple[np.ndarray, list[np.ndarray]]:
    """Masks of the new rows: those that stand for the old ones, and each set that may be the added ones."""
    rows, added = np.arange(len(new.targets)), []
    kept = np.ones(len(rows), bool)
    if old.hashes is not None and new.hashes is not None:
        # By content too, as an entity's rows share a hash, and an export may number its IDs anew.
        shared = set(old.schema.input_names) & set(new.schema.input_names)
        by_content = _unmatched(_content_hashes(old, shared), _content_hashes(new, shared))
        added = [_unmatched(old.hashes, new.hashes), by_content]
        enough = KEPT_SHARE * len(old.targets)
        if matches := [~each for each in added if (~each).sum() >= enough]:
            kept = matches[0]
        if not matches or (new.groups is not None and (~by_content).sum() < enough):
            # The old rows were rewritten too. The added ones are then most likely at one end.
            added += [rows >= len(old.targets), rows < len(rows) - len(old.targets)]
    if old.times is not None and new.times is not None:
        kept = new.times <= old.times.max()
        added.append(~kept)
    return kept, added


def _unmatched(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Where a new hash has no old one to pair with. A further copy of an old row is an added row."""
    old, new = (each + hashing.copy_numbers(each) for each in (old, new))
    return ~np.isin(new, old)


def _content_hashes(dataset: Dataset, names: set[str]) -> np.ndarray:
    at = [at for at, name in enumerate(dataset.schema.input_names) if name in names]
    inputs = [dataset.schema.input_names[each] for each in at]
    hashes = hashing.of_rows(inputs, dataset.values[:, at], dataset.labels.inputs)
    return hashes + hashing.of_cells("", dataset.targets.astype(float), dataset.schema.classes or None)


def _jump(before: np.ndarray, after: np.ndarray, beyond_range: bool = False) -> str:
    """How the median size of the nonzero values changed, if it did so by SCALE_JUMP times or more.

    A few rows may well be a peak. With `beyond_range`, they count only outside the sizes seen before.
    """
    before, after = (np.abs(values[np.isfinite(values) & (values != 0)]) for values in (before, after))
    few = len(after) < FEWEST_VALUES
    if len(before) < FEWEST_VALUES or not len(after) or (few and not beyond_range):
        return ""
    was, now = np.median(before), np.median(after)
    low, high = np.quantile(before, [0, 1] if few else [0.001, 0.999])
    margin = LONE_JUMP if few else 2
    if 1 / SCALE_JUMP < now / was < SCALE_JUMP or (beyond_range and low / margin <= now <= high * margin):
        return ""
    return f"from about {was:.4g} to {now:.4g}"


def _numbers(dataset: Dataset) -> dict[str, np.ndarray]:
    schema = dataset.schema
    columns = {
        each.name: dataset.values[:, at] for at, each in enumerate(schema.inputs) if each.type == "number"
    }
    return columns if schema.classes else columns | {schema.target.name: dataset.targets}


def _cells(dataset: Dataset) -> dict[str, np.ndarray]:
    """The columns of numbers, and those of text as 1, or NaN where it is missing."""
    cells, names = _numbers(dataset), dataset.schema.input_names
    for name, labels in dataset.labels.inputs.items():
        codes = dataset.values[:, names.index(name)].astype(int)
        cells[name] = np.array([1 if label else np.nan for label in labels])[codes]
    return cells


def _times(dataset: Dataset) -> np.ndarray:
    return np.zeros(len(dataset.targets)) if dataset.times is None else dataset.times


def _overlap(old: Dataset, new: Dataset) -> np.ndarray:
    """The old rows from the new data's first time on."""
    times = _times(new)
    return _times(old) >= times[np.isfinite(times)].min(initial=np.inf)


def _show(dataset: Dataset, time: float) -> str:
    calendar = dataset.schema.calendar
    if calendar.unit == "number" if calendar else not EARLIEST_DATE < abs(time) < np.inf:
        return f"{time:.10g}"
    return str(np.datetime_as_string(as_dates(np.array(time)), unit="auto"))


def _listed(one: str, many: str, names: list[str]) -> str:
    return f"{many if names[1:] else one} {listed(names)}"
