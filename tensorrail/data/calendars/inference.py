"""Work out a series' calendar from its times."""

import numpy as np

from tensorrail.data.calendars.calendar import (
    DAY,
    MINUTE,
    MONTH_DAYS,
    WEEK,
    YEAR,
    Calendar,
    as_dates,
    as_numbers,
    day_in_month,
    day_keys,
)

LATEST_ROWS = 200_000  # Enough to show a rhythm: twenty weeks of minutes.
RECENT_WEEKS = 12
HOLIDAY_YEARS = 8  # Exchanges change their holidays, so only recent years count.


def infer_calendar(times: np.ndarray, groups: np.ndarray | None = None) -> Calendar:
    """The calendar of datetime64 or numeric times that are sorted within each group."""
    dated, times = times.dtype.kind == "M", as_numbers(times[-LATEST_ROWS:])
    groups = np.zeros(len(times), int) if groups is None else groups[-LATEST_ROWS:]
    within = groups[1:] == groups[:-1]
    spacings = np.diff(times)[within]
    spacings = spacings[spacings > 0]
    if not len(spacings):
        return Calendar(unit="second", step=DAY) if dated else Calendar(unit="number", step=1)
    step = float(np.quantile(spacings, 0.4, method="lower"))  # Gaps only lengthen a spacing.
    step = round(step, 5) or step if dated else float(f"{step:.9g}")
    if dated and step >= 26 * DAY and (len(spacings) < 4 or np.ptp(spacings) > 0):  # Not every 28 days.
        months = np.diff(as_dates(times).astype("M8[M]").astype(int))[within]
        if months.min() > 0:
            month_step = int(np.quantile(months, 0.4, method="lower"))
            regular = not (months % month_step).any()
            return Calendar(unit="month", step=month_step, regular=regular, month_day=_month_day(times))
    steps = spacings / step
    regular = bool(np.abs(steps - np.maximum(np.rint(steps), 1)).max() < 0.05)
    if not dated:
        return Calendar(unit="number", step=step, regular=regular)
    closed = _closed_slots(times, groups, step)
    holidays = _holidays(times, closed) if closed and step == DAY else []
    return Calendar(unit="second", step=step, regular=regular, closed=closed, holidays=holidays)


def _month_day(times: np.ndarray) -> int | str:
    days = as_dates(times).astype("M8[D]")
    months = days.astype("M8[M]")
    usual = int(np.bincount((days - months).astype(int)).argmax()) + 1
    choices: list[int | str] = [*MONTH_DAYS, usual]
    return max(choices, key=lambda day: ((day_in_month(months, day) == days).sum(), day in ("end", 1)))


def _closed_slots(times: np.ndarray, groups: np.ndarray, step: float) -> list[int]:
    """The steps of a week at which no series is open: weekends, and nights at an exchange."""
    if not MINUTE <= step <= DAY or DAY % step or np.ptp(times) < 9 * DAY:
        return []
    size, slots = int(WEEK / step), (times % WEEK // step).astype(int)
    closed = np.ones(size, bool)
    for rows in (slice(None), times > times.max() - RECENT_WEEKS * WEEK):  # A shop may have begun to open.
        keys, weeks = np.unique(groups[rows].astype(np.int64) * size + slots[rows], return_counts=True)
        most = np.zeros(groups.max() + 1, int)
        np.maximum.at(most, keys // size, weeks)
        closed[keys[weeks >= 0.4 * most[keys // size]] % size] = False
    return np.flatnonzero(closed).tolist() if closed.mean() > 0.1 else []  # A few are gaps, not a rule.


def _holidays(times: np.ndarray, closed: list[int]) -> list[int]:
    """The days of the year that fell on an open weekday at least three times and never had a value."""
    seen = np.unique(times // DAY * DAY)
    days = np.arange(max(seen[0], seen[-1] - HOLIDAY_YEARS * YEAR // DAY * DAY), seen[-1] + 1, DAY)
    days = days[~np.isin(days % WEEK // DAY, closed)]
    keys, chances = np.unique(day_keys(days), return_counts=True)
    return np.setdiff1d(keys[chances >= 3], day_keys(days[np.isin(days, seen)])).tolist()
