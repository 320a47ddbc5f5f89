"""Work out a series' calendar from its times."""

from typing import Any

import numpy as np

from tensorrail.data.calendars.calendar import (
    DAY,
    HOUR,
    MINUTE,
    WEEK,
    YEAR,
    Calendar,
    as_dates,
    as_numbers,
    day_keys,
)
from tensorrail.data.calendars.months import fiscal_year, half_month_days, usual_day
from tensorrail.data.calendars.weeks import are_year_weeks

LATEST_ROWS = 200_000  # Enough to show a rhythm: twenty weeks of minutes.
RECENT_WEEKS = 12
HOLIDAY_YEARS = 8  # Exchanges change their holidays, so only recent years count.
# The hours from UTC, in winter, of the zones that change their clocks.
CHANGING_ZONES = (-9, -8, -7, -6, -5, -4, -3, -1, 0, 1, 2, 10, 12)


def infer_calendar(times: np.ndarray, groups: np.ndarray | None = None) -> Calendar:
    """The calendar of datetime64 or numeric times that are sorted within each group."""
    dated, times = times.dtype.kind == "M", times[-LATEST_ROWS:]
    groups = np.zeros(len(times), int) if groups is None else groups[-LATEST_ROWS:]
    form: dict[str, Any] = {}
    if dated:
        form["to_midnight"] = _to_midnight(as_numbers(times))
    elif are_year_weeks(times):
        dated = form["numbered_weeks"] = True
    times = Calendar(unit="second", step=DAY, **form).read(times)
    return _rhythm(times, groups, dated).model_copy(update=form)


def _rhythm(times: np.ndarray, groups: np.ndarray, dated: bool) -> Calendar:
    within = groups[1:] == groups[:-1]
    spacings = np.diff(times)[within]
    spacings = spacings[spacings > 0]
    if not len(spacings):
        return Calendar(unit="second", step=DAY) if dated else Calendar(unit="number", step=1)
    step = float(np.quantile(spacings, 0.4, method="lower"))  # Gaps only lengthen a spacing.
    step = round(step, 5) or step if dated else float(f"{step:.9g}")
    uneven = len(spacings) < 4 or np.ptp(spacings) > 0  # Every 28 days is not monthly.
    if dated and step >= 12 * DAY and uneven and (monthly := _by_months(times, within, step)):
        return monthly
    steps = spacings / step
    regular = bool(np.abs(steps - np.maximum(np.rint(steps), 1)).max() < 0.05)
    if not dated:
        return Calendar(unit="number", step=step, regular=regular)
    closed = _closed_slots(times, groups, step)
    holidays = _holidays(times, closed) if closed and step == DAY else []
    return Calendar(unit="second", step=step, regular=regular, closed=closed, holidays=holidays)


def _by_months(times: np.ndarray, within: np.ndarray, step: float) -> Calendar | None:
    days = as_dates(times).astype("M8[D]")
    if step < 18 * DAY and (pair := half_month_days(np.unique(days))):
        return Calendar(unit="month", step=0.5, month_day=pair[0], second_day=pair[1])
    if step < 26 * DAY:
        return None
    if step < 100 * DAY and (fiscal := fiscal_year(np.unique(days))):
        return Calendar(unit="month", step=12 / len(fiscal.weeks), fiscal=fiscal)
    months = np.diff(days.astype("M8[M]").astype(int))[within]
    if months.min() <= 0:
        return None
    step = int(np.quantile(months, 0.4, method="lower"))
    return Calendar(unit="month", step=step, regular=not (months % step).any(), month_day=usual_day(days))


def _to_midnight(times: np.ndarray) -> int | None:
    """Local midnights in UTC have one time of day in winter, and the hour before it in summer."""
    if len(np.unique(times[-100:] % DAY)) > 2:
        return None
    times = np.unique(times)
    clocks = times % DAY
    changes = np.count_nonzero(np.diff(clocks))
    if not 0 < changes <= 2 * np.ptp(times) / YEAR + 2 or np.diff(times).min() < 23 * HOUR:
        return None
    for zone in CHANGING_ZONES:
        if set(np.unique((clocks + zone * HOUR) % DAY)) == {0, 23 * HOUR}:
            # A market's close at 22:00 is no midnight: as one, it would fall on Saturdays.
            before, after = (_weekend_days(times + hours * HOUR) for hours in (0, zone + 1))
            return None if after and not before else zone * HOUR
    return None


def _weekend_days(times: np.ndarray) -> int:
    return int(np.isin(times % WEEK // DAY, (2, 3)).sum())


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
