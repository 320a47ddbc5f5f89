"""Which series have ended, and when in the week each one is closed. Rows are sorted by series and time."""

from typing import Any

import numpy as np

from tensorrail.data.calendars.calendar import DAY, MINUTE, WEEK, Calendar

LATE_STEPS = 2  # A series may report this much later than the others and still be running.
RECENT_WEEKS, LEAST_WEEKS = 12, 3
SELDOM, MOSTLY = 0.1, 0.75  # Shares of the steps with a value: at a closed time, and at all the others.


def ended_series(calendar: Calendar, times: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[series] of bool, from rows with values: silent at the file's end for longer than ever before.

    Numbered series share no clock. Nor do those of a collection in which each ends at a date of its own.
    """
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    last = times[np.append(starts[1:], len(times)) - 1]
    if calendar.unit == "number" or not np.ptp(last) or not _share_an_end(times[starts], last):
        return np.zeros(len(last), bool)
    pauses = np.append(calendar.gaps(times) * (groups[1:] == groups[:-1]), 0)
    to_the_end = np.column_stack([last, np.full(len(last), last.max())]).ravel()
    silence = calendar.gaps(to_the_end)[::2] + (last < last.max())
    return silence > np.maximum(np.maximum.reduceat(pauses, starts), LATE_STEPS)


def _share_an_end(first: np.ndarray, last: np.ndarray) -> bool:
    starts, ends = (np.unique(each, return_counts=True)[1] for each in (first, last))
    needed = 0.25 if starts[0] >= 0.9 * len(first) else 0.5  # Series that began together are one panel.
    return bool(ends[-1] >= needed * len(last) or ends[-1] >= 3 * ends[:-1].max())


def closed_slots(
    calendar: Calendar, times: np.ndarray, groups: np.ndarray, targets: np.ndarray
) -> np.ndarray | None:
    """[series, steps in a week] of bool, from rows with gaps as NaN: where a series is closed of late."""
    size, present = steps_a_week(calendar), ~np.isnan(targets)
    if not size or present.all():
        return None
    last = times[np.cumsum(np.bincount(groups)) - 1]
    recent = times > last[groups] - RECENT_WEEKS * WEEK
    cells = groups[recent].astype(np.int64) * size + week_slots(calendar, times[recent])
    chances, seen = (
        np.bincount(cells, weights, len(last) * size).reshape(-1, size) for weights in (None, present[recent])
    )
    closed = are_closed(seen, chances)
    return closed if closed.any() else None


def are_closed(seen: Any, chances: Any, where: Any = np.where, total: Any = np.sum) -> Any:
    """The steps that seldom have a value, if the others mostly do: otherwise chance explains the gaps.

    `seen` and `chances` [series, steps in a week] count the weeks with a value, and all weeks. For tensors,
    pass TensorFlow's `where` and `reduce_sum`.
    """
    closed = (chances >= LEAST_WEEKS) & (seen <= SELDOM * chances)
    elsewhere = total(where(closed, np.float64(0), seen - MOSTLY * chances), 1, keepdims=True)
    return closed & (elsewhere >= 0)


def steps_a_week(calendar: Calendar) -> int:
    """0 where steps don't fall at the same times each week."""
    weekly = calendar.unit == "second" and MINUTE <= calendar.step <= DAY and not DAY % calendar.step
    return int(WEEK / calendar.step) if weekly else 0


def week_slots(calendar: Calendar, times: np.ndarray) -> np.ndarray:
    return (times % WEEK // calendar.step).astype(np.int64)


def skips_steps(calendar: Calendar, targets: np.ndarray) -> bool:
    """Whether a step without a row is a common thing, as a market's holidays are."""
    gaps = np.isnan(targets)
    return not calendar.keeps_gaps or bool((gaps[1:] & ~gaps[:-1]).sum() > max(2, 0.005 * len(gaps)))
