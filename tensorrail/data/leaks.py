"""Find columns that give the target away, from training rows alone."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tensorrail.data.calendars.calendar import YEAR
from tensorrail.data.storage.dataset import Dataset, Part

SAMPLE_ROWS = 20_000
SHIFTED_ROWS = 3000  # An exact copy shows in few rows, and many shifts are tried.
MIN_ROWS = 20
MIN_LEVELS = 8  # A flag or a weekday may decide the target, and still be known.
LOOK_AHEAD = 60


def of_a_class(dataset: Dataset) -> dict[str, str]:
    """Columns that are the label under another name."""
    found, dated = {}, [column.name for column in dataset.schema.inputs if column.type == "time"]
    for name, column, target in _columns(dataset):
        coded = name in dataset.labels.inputs or len(np.unique(column)) <= len(dataset.schema.classes)
        if coded and _unexplained_classes(column, target) < 0.01:
            found[name] = "each of its values belongs to one class"
        elif not coded and _unexplained_variance(target, column) < 1e-3:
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


def of_a_number(dataset: Dataset) -> dict[str, str]:
    """Columns that are the target in other units."""
    return {
        name: reason
        for name, column, target in _columns(dataset)
        if (reason := _same_number(column, target, name in dataset.labels.inputs))
    }


def _same_number(column: np.ndarray, target: np.ndarray, text: bool) -> str | None:
    if text:
        if _unexplained_variance(column, target) < 1e-6 and len(np.unique(column)) < len(column) / 3:
            return "each of its values goes with one value of the target"
    elif max(_correlation(column, target), _correlation(_ranks(column), _ranks(target))) > 0.9999:
        return "it rises and falls exactly as the target does"
    return None


def of_the_future(dataset: Dataset) -> dict[str, str]:
    """Columns that hold a later value of the target, its coming change, or that change's direction."""
    rows = np.flatnonzero(dataset.parts == Part.TRAIN)[-SAMPLE_ROWS:]
    values, groups = dataset.values[rows], dataset.timeline()[2][rows]
    found = {}
    for position, name in enumerate(dataset.schema.names_of("past"), 1):
        ahead = _best_match(values[:, position], values[:, 0], groups, range(1, LOOK_AHEAD + 1))
        # In a series that repeats, such as a sine, the past matches as well as the future does.
        behind = _best_match(values[:, position], values[:, 0], groups, range(-LOOK_AHEAD, 1))
        if ahead[0] > 0.99 and 1 - ahead[0] < 0.1 * (1 - behind[0]) - 1e-9:
            found[name] = f"it holds {dataset.schema.target.name!r} as it will be {ahead[1]} step(s) later"
        elif _holds_next_value(values[:, position], values[:, 0], groups):
            found[name] = f"it all but fixes the next value of {dataset.schema.target.name!r}"
    return found


def of_the_plan(dataset: Dataset) -> dict[str, str]:
    """Columns known in advance that are the target: in other units, or some steps earlier or later.

    Zeros are left out, as a closed shop sells nothing. So are flags, and last year's value, which is known.
    """
    rows, schema = np.flatnonzero(dataset.parts == Part.TRAIN)[-SAMPLE_ROWS:], dataset.schema
    (calendar, _, groups), found = dataset.timeline(), {}
    target, groups = np.where(dataset.targets[rows] == 0, np.nan, dataset.targets[rows]), groups[rows]
    year = round(YEAR / calendar.seconds) or LOOK_AHEAD + 1
    for described, column in zip(schema.inputs, dataset.values[rows].T, strict=True):
        name, both = described.name, ~np.isnan(column + target)
        if described.role != "known" or both.sum() < MIN_ROWS:
            continue
        if name not in dataset.labels.inputs and _in_proportion(column[both], target[both], groups[both]):
            found[name] = f"it rises and falls exactly as {schema.target.name!r} does in each series"
        elif len(np.unique(column[both])) < MIN_LEVELS:
            continue
        elif reason := _same_number(column[both], target[both], name in dataset.labels.inputs):
            found[name] = reason
        elif lead := _shifted_copy(column, target, groups, range(-min(LOOK_AHEAD, year - 1), LOOK_AHEAD + 1)):
            when = "later" if lead > 0 else "earlier"
            found[name] = f"it holds {schema.target.name!r} of {abs(lead)} step(s) {when}"
    return found


def _in_proportion(column: np.ndarray, target: np.ndarray, groups: np.ndarray) -> bool:
    """As revenue is to units sold, at a price for each series."""
    _, firsts, series = np.unique(groups, return_index=True, return_inverse=True)
    factors, moved = column / target, np.abs(target / target[firsts][series] - 1) > 0.1
    kept = np.isclose(factors, factors[firsts][series], rtol=0.005, atol=0) & (factors != 0)
    return bool(moved.sum() >= MIN_ROWS / 2 and kept[moved].mean() > 0.9)


def _shifted_copy(column: np.ndarray, target: np.ndarray, groups: np.ndarray, leads: range) -> int | None:
    """The nearest lead at which the column changes exactly as the target does."""
    groups = groups[-SHIFTED_ROWS:]
    changes, moves = (_changes(each[-SHIFTED_ROWS:], groups) for each in (column, target))
    for lead in sorted(leads, key=abs):
        if _correlation(changes, _shifted(moves, groups, lead)) > 0.9999:
            return lead
    return None


def _holds_next_value(column: np.ndarray, target: np.ndarray, groups: np.ndarray) -> bool:
    """Whether a column near the target explains nearly all that the target's own past leaves open.

    That finds a centred mean, or tomorrow's value rounded. An honest one, like the close, explains a fifth.
    """
    move = _changes(target, groups)
    past = [np.roll(move, lag) for lag in range(3)]
    table = np.column_stack([np.roll(move, -1), column - target, np.ones(len(move)), *past])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < 2 * MIN_ROWS or np.median(np.abs(table[:, 1])) > 0.25 * np.nanstd(target):
        return False
    aided, alone = (
        np.abs(table[:, 0] - inputs @ np.linalg.lstsq(inputs, table[:, 0])[0]).mean()
        for inputs in (table[:, 1:], table[:, 2:])
    )
    return bool(aided < 0.35 * alone and alone > 0.3 * np.abs(table[:, 0]).mean())


def _best_match(
    column: np.ndarray, target: np.ndarray, groups: np.ndarray, leads: range
) -> tuple[float, int]:
    """The closest likeness between a column and the target some steps later, and that number of steps.

    Changes are compared, not levels: any two prices that trend together have like levels.
    """
    best, step = (0.0, 0), _changes(column, groups)
    for lead in leads:
        later = _shifted(target, groups, lead)
        with np.errstate(all="ignore"):
            pairs = [(step, np.diff(later, prepend=np.nan))]
            pairs += [
                (column, form) for form in (later - target, later / target, np.sign(later - target).clip(0))
            ]
        best = max(best, (max(_correlation(*pair) for pair in pairs), lead))
    return best


def _changes(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - _shifted(values, groups, -1)


def _shifted(values: np.ndarray, groups: np.ndarray, lead: int) -> np.ndarray:
    """Each row's value that many steps later in its own series, or NaN."""
    later = np.where(np.roll(groups, -lead) == groups, np.roll(values, -lead), np.nan)
    later[slice(-lead, None) if lead > 0 else slice(0, -lead)] = np.nan
    return later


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


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < MIN_ROWS:
        return 0.0
    first, second = first[both] - first[both].mean(), second[both] - second[both].mean()
    size = np.sqrt((first @ first) * (second @ second))
    return float(abs(first @ second) / size) if size > 0 else 0.0


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values), values).astype(float)


def _unexplained_variance(groups: np.ndarray, values: np.ndarray) -> float:
    """The share of the values' variance that is left within the groups."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    left = values - (np.bincount(codes, values) / sizes)[codes]
    return float(left.var() / values.var()) if np.ptp(values) > 0 else 1.0


def _unexplained_classes(column: np.ndarray, classes: np.ndarray) -> float:
    """Mistakes in naming the class from the column's value, as a share of the majority rule's mistakes."""
    _, codes = np.unique(column, return_inverse=True)
    if codes.max() >= len(column) / 3:  # Values that hardly repeat fit any labels.
        return 1.0
    counts = np.zeros((codes.max() + 1, int(classes.max()) + 1))
    np.add.at(counts, (codes, classes.astype(int)), 1)
    by_majority = len(column) - counts.sum(axis=0).max()
    return float((len(column) - counts.max(axis=1).sum()) / by_majority) if by_majority >= 5 else 1.0
