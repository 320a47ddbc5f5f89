"""The days on which monthly, half-monthly and fiscal periods fall. Dates are datetime64[D] here."""

import numpy as np
from pydantic import BaseModel

from tensorrail.data.calendars.offsets import moved, nth_weekday

MONTH_DAYS = {
    "end": "ends",
    "last_weekday": "last weekdays",
    "first_weekday": "first weekdays",
}
_MONTH_ENDS = {"end": "ME", "last_weekday": "BME"}
ORDINALS = ("first", "second", "third", "fourth", "last")
WEEKDAYS = ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed")  # Day 0, 1 January 1970, was a Thursday.
ALL_MONTHS = np.arange("1600-01", "3100-01", dtype="M8[M]")
ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")


class FiscalYear(BaseModel, frozen=True, defer_build=True):
    """Periods of whole weeks, such as 4-4-5. A year has 52 weeks, or 53 to stay near a month's end."""

    day: int  # Since 1970: one on which a year turns.
    weeks: list[int] = []  # From the turn of the year to each period's date.
    # A month from 0, and days past its end. The year turns on that day or in the six before it.
    follows: tuple[int, int] | None = None

    def turns(self) -> np.ndarray:
        if self.follows is None:
            return (self.day + 364 * np.arange(-500, 1100)).astype("M8[D]")
        month, past = self.follows
        latest = day_in_month(ALL_MONTHS[month::12], "end") + past * ONE_DAY
        return nth_weekday(latest + ONE_DAY, -1, WEEKDAYS[self.day % 7])

    def days(self) -> np.ndarray:
        return (self.turns()[:, None] + 7 * np.array(self.weeks) * ONE_DAY).ravel()


def day_in_month(months: np.ndarray, day: int | str) -> np.ndarray:
    """`day` is a number, a key of MONTH_DAYS, or an ordinal and a weekday such as "third Fri"."""
    eve = months.astype("M8[D]") - ONE_DAY
    if isinstance(day, int):
        return np.minimum(eve + day * ONE_DAY, day_in_month(months, "end"))
    if day in MONTH_DAYS:
        return moved(eve, "B") if day == "first_weekday" else moved(eve + ONE_DAY, _MONTH_ENDS[day])
    ordinal, weekday = day.split()
    if ordinal == "last":
        return nth_weekday((months + ONE_MONTH).astype("M8[D]"), -1, weekday)
    return nth_weekday(eve, ORDINALS.index(ordinal) + 1, weekday)


def usual_day(days: np.ndarray) -> int | str:
    """The rule for `day_in_month` that gives the most of these days."""
    months = days.astype("M8[M]")
    choices: list[int | str] = [*MONTH_DAYS, int(np.bincount((days - months).astype(int)).argmax()) + 1]
    if len(days) > 3 and (weekday := _one_weekday(days)):
        choices += [f"{ordinal} {weekday}" for ordinal in ORDINALS]
    return max(choices, key=lambda day: (share_on(days, day), day in ("end", 1)))


def share_on(days: np.ndarray, day: int | str) -> float:
    return float((day_in_month(days.astype("M8[M]"), day) == days).mean())


def half_month_days(days: np.ndarray) -> tuple[int | str, int | str] | None:
    """The two days of each month, if most of these distinct days fall on them: 1 and 15, or 15 and "end"."""
    numbers = (days - days.astype("M8[M]")).astype(int)
    if len(days) < 5 or not (np.diff(days).astype(int) % 7).any():
        return None
    early = numbers < (numbers.min() + numbers.max()) / 2
    if early.all() or not early.any():
        return None
    first, second = usual_day(days[early]), usual_day(days[~early])
    # A payday moves when it falls on a weekend.
    return (
        (first, second) if min(share_on(days[early], first), share_on(days[~early], second)) > 0.6 else None
    )


def fiscal_year(days: np.ndarray) -> FiscalYear | None:
    """The year of whole weeks in which these distinct days repeat, if there is one."""
    if not _one_weekday(days) or share_on(days, usual_day(days)) == 1:
        return None
    counts = (4,) if np.diff(days).min() > 80 * ONE_DAY else (12, 13)
    # The last such weekday of a month, or the one nearest its end; and the day after, for periods' starts.
    for follows in (None, *((month, past) for past in (3, 0, 4, 1) for month in range(12))):
        year = FiscalYear(day=int(days[0].astype(int)), follows=follows)
        turns = year.turns()
        weeks = np.unique((days - turns[np.searchsorted(turns, days, side="right") - 1]).astype(int) // 7)
        if len(weeks) in counts and weeks[0] == 0 and len(days) >= len(weeks) + 3:
            return year.model_copy(update={"weeks": weeks.tolist()})
    return None


def _one_weekday(days: np.ndarray) -> str | None:
    weekdays = days.astype(int) % 7
    return WEEKDAYS[weekdays[0]] if (weekdays == weekdays[0]).all() else None
