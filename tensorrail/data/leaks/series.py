"""Columns of a series that hold values of the target which a forecast can't know yet."""

import numpy as np

from tensorrail.data.calendars.calendar import YEAR
from tensorrail.data.leaks.measures import MIN_ROWS, SAMPLE_ROWS, correlation, same_number
from tensorrail.data.storage.dataset import Dataset, Part

SHIFTED_ROWS = 3000  # An exact copy shows in few rows, and many shifts are tried.
MIN_LEVELS = 8  # A flag or a weekday may decide the target, and still be known.
LOOK_AHEAD = 60


def in_past_columns(dataset: Dataset) -> dict[str, str]:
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


def in_known_columns(dataset: Dataset) -> dict[str, str]:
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
        elif reason := same_number(column[both], target[both], name in dataset.labels.inputs):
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
        if correlation(changes, _shifted(moves, groups, lead)) > 0.9999:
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
        best = max(best, (max(correlation(*pair) for pair in pairs), lead))
    return best


def _changes(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - _shifted(values, groups, -1)


def _shifted(values: np.ndarray, groups: np.ndarray, lead: int) -> np.ndarray:
    """Each row's value that many steps later in its own series, or NaN."""
    later = np.where(np.roll(groups, -lead) == groups, np.roll(values, -lead), np.nan)
    later[slice(-lead, None) if lead > 0 else slice(0, -lead)] = np.nan
    return later
