"""Columns of a table that are its target under another name, or are filled in after it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tensorrail.data.leaks.measures import MIN_ROWS, SAMPLE_ROWS, same_number, unexplained_variance
from tensorrail.data.storage.dataset import Dataset, Part


def in_regression(dataset: Dataset) -> dict[str, str]:
    """Columns that are the target in other units."""
    return {
        name: reason
        for name, column, target in _columns(dataset)
        if (reason := same_number(column, target, name in dataset.labels.inputs))
    }


def in_classification(dataset: Dataset) -> dict[str, str]:
    """Columns that are the label under another name."""
    found, dated = {}, [column.name for column in dataset.schema.inputs if column.type == "time"]
    for name, column, target in _columns(dataset):
        coded = name in dataset.labels.inputs or len(np.unique(column)) <= len(dataset.schema.classes)
        if coded and _unexplained_classes(column, target) < 0.01:
            found[name] = "each of its values belongs to one class"
        elif not coded and unexplained_variance(target, column) < 1e-3:
            found[name] = "it has one value for each class"
        elif name in dated and _one_class_after_another(column, target):
            found[name] = "each class has dates of its own, which no other class's overlap"
    return _filled_for_one_class(dataset) | found


def _one_class_after_another(times: np.ndarray, target: np.ndarray) -> bool:
    """As when churn is defined by the date of the last visit. A number may part classes honestly."""
    classes = sorted((times[target == code] for code in np.unique(target)), key=min)
    apart = all(earlier.max() < later.min() for earlier, later in pairwise(classes))
    return apart and len(classes) > 1 and min(map(len, classes)) >= MIN_ROWS / 2


def _filled_for_one_class(dataset: Dataset) -> dict[str, str]:
    """Columns that are filled in only after the outcome, as a refund is: otherwise empty, 0 or "none"."""
    found: dict[str, str] = {}
    rows = _sample(dataset)
    target = dataset.targets[rows].astype(int)
    for name, column in zip(dataset.schema.input_names, dataset.values[rows].T, strict=True):
        labels = dataset.labels.inputs.get(name)
        empty = np.isnan(column) if labels is None else column == (labels.index("") if "" in labels else -1)
        values, counts = np.unique(column, return_counts=True)
        # A flag or a kind may well belong to one class. A stand-in among many real values is a blank.
        unusual = ~empty & (column != values[counts.argmax()]) & (len(values) > 2)
        for word, cases in (("filled", ~empty), ("empty", empty), ("filled", unusual)):
            if (code := _only_class(target, cases)) is not None:
                found.setdefault(name, f"it is {word} for the class {dataset.schema.classes[code]!r} alone")
        if labels is None and _unexplained_classes(empty | (column == 0), target) < 0.01:
            found.setdefault(name, "whether it is 0 or empty tells the class")
    return found


def _only_class(target: np.ndarray, cases: np.ndarray) -> int | None:
    """The class that those cases all have, where they are much of that class and chance can't explain it."""
    counts, totals = np.bincount(target[cases], minlength=1), np.bincount(target)
    code = int(counts.argmax())
    share = 0.9 if totals[code] > len(target) / 2 else 1 / 3  # Many honest signs rule a rare class out.
    pure = counts[code] >= max(0.995 * cases.sum(), share * totals[code], 1)
    return code if pure and (totals[code] / len(target)) ** counts[code] < 1e-9 else None


def _unexplained_classes(column: np.ndarray, classes: np.ndarray) -> float:
    """Mistakes in naming the class from the column's value, as a share of the majority rule's mistakes."""
    _, codes = np.unique(column, return_inverse=True)
    if codes.max() >= len(column) / 3:  # Values that hardly repeat fit any labels.
        return 1.0
    counts = np.zeros((codes.max() + 1, int(classes.max()) + 1))
    np.add.at(counts, (codes, classes.astype(int)), 1)
    by_majority = len(column) - counts.sum(axis=0).max()
    return float((len(column) - counts.max(axis=1).sum()) / by_majority) if by_majority >= 5 else 1.0


def _sample(dataset: Dataset) -> np.ndarray:
    rows = np.flatnonzero(dataset.parts == Part.TRAIN)
    return rows[:: len(rows) // SAMPLE_ROWS + 1]


def _columns(dataset: Dataset) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each column's name, and its values beside the targets where it has any."""
    rows = _sample(dataset)
    for name, column in zip(dataset.schema.input_names, dataset.values[rows].T, strict=True):
        known = ~np.isnan(column)
        if known.sum() >= MIN_ROWS:
            yield name, column[known], dataset.targets[rows][known]
