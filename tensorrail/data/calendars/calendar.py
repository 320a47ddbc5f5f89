"""The rhythm of a series: its step, the times when it rests, and so its future times.

Dates are float seconds since 1970 here, so that dated and numbered series share one code path.
`tensorrail.data.calendars.inference` works a calendar out from the times.
"""

from typing import Literal

import numpy as np
from pydantic import BaseModel

MINUTE, HOUR, DAY, WEEK, YEAR = 60, 3600, 86_400, 604_800, 31_556_952
MONTH_DAYS = {
    "end": "ends",
    "last_weekday": "last weekdays",
    "first_weekday": "first weekdays",
}


class Calendar(BaseModel, frozen=True, defer_build=True):
    unit: Literal["number", "second", "month"]
    step: float
    regular: bool = True  # Every time is a whole number of steps from the others.
    month_day: int | str = 1  # A day of the month, or a key of MONTH_DAYS.
    closed: list[int] = []  # The steps of a week, counted from Thursday, that the series skips.
    holidays: list[int] = []  # Values of `day_keys` that it skips.
    keeps_gaps: bool = True  # A missing step keeps its place. Otherwise each row is simply the next step.

    @property
    def description(self) -> str:
        if self.unit == "number":
            return f"steps of {self.step:g}"
        if self.unit == "month":
            period = {1: "month", 3: "quarter", 12: "year"}.get(int(self.step), f"{self.step:g}-month")
            return (
                f"{period} {MONTH_DAYS[self.month_day]}" if isinstance(self.month_day, str) else f"{period}ly"
            )
        if self.closed and self.step == DAY:
            return "trading days"
        names: dict[float, str] = {MINUTE: "every minute", HOUR: "hourly", DAY: "daily", WEEK: "weekly"}
        size, word = next(
            unit for unit in [(DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes"), (1, "seconds")]
            if self.step >= unit[0] or unit[0] == 1
        )  # fmt: skip
        name = names.get(self.step, f"every {self.step / size:.3g} {word}")
        return name + (", with closed hours" if self.closed else "") + ("" if self.regular else ", roughly")

    @property
    def periods(self) -> list[int]:
        """The lengths in seconds of the cycles that are longer than a step, shortest first."""
        seconds = {"number": np.inf, "second": self.step, "month": self.step * YEAR / 12}[self.unit]
        return [period for period in (DAY, WEEK, YEAR) if period >= 2 * seconds]

    @property
    def seasons(self) -> list[int]:
        """The steps in each of those cycles."""
        if self.unit == "month":
            return [round(12 / self.step) for _ in self.periods]
        week = WEEK / self.step - len(self.closed)
        days = len({slot * self.step // DAY for slot in self._open_slots()}) if self.closed else 7
        steps = {DAY: week / days, WEEK: week, YEAR: week * YEAR / WEEK - len(self.holidays)}
        return [round(steps[period]) for period in self.periods]

    def gaps(self, times: np.ndarray) -> np.ndarray:
        """How many steps are missing after each of one series' times but the last."""
        times = as_numbers(times)
        if self.unit == "month":
            steps = np.diff(as_dates(times).astype("M8[M]").astype(int)) / self.step
        elif self.closed:
            slots = self._open_slots()
            steps = np.diff(times // WEEK * len(slots) + np.searchsorted(slots, times % WEEK // self.step))
        else:
            steps = np.diff(times) / self.step
        return np.maximum(np.rint(steps).astype(np.int64) - 1, 0)

    def shift(self, times: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        """The times that many open steps later, holiday or not."""
        if self.closed:
            slots, slot = self._open_slots(), times % WEEK // self.step
            weeks, later = np.divmod(np.searchsorted(slots, slot, side="right") - 1 + steps, len(slots))
            return times + weeks * WEEK + (slots[later] - slot) * self.step
        if self.unit != "month":
            return times + steps * self.step
        months = as_dates(times).astype("M8[M]") + np.asarray(steps * self.step).astype("m8[M]")
        return as_numbers(day_in_month(months, self.month_day)) + times % DAY

    def future(self, times: np.ndarray, steps: int) -> np.ndarray:
        """The times that follow each, [times, steps]."""
        if not self.holidays:
            return self.shift(times[:, None], np.arange(1, steps + 1))
        return np.stack([times := self._next_open(times) for _ in range(steps)], axis=1)

    def show(self, times: np.ndarray) -> np.ndarray:
        """Times as users see them: dates, or step numbers without rounding noise."""
        return np.round(times, 9) if self.unit == "number" else as_dates(times)

    def _next_open(self, times: np.ndarray) -> np.ndarray:
        later = self.shift(times, 1)
        resting = np.isin(day_keys(later), self.holidays).any(axis=0)
        if resting.any():
            later[resting] = self._next_open(later[resting])
        return later

    def _open_slots(self) -> np.ndarray:
        return np.setdiff1d(np.arange(int(WEEK / self.step)), self.closed)


def as_numbers(times: np.ndarray) -> np.ndarray:
    return times.astype("M8[us]").astype(np.int64) / 1e6 if times.dtype.kind == "M" else times


def as_dates(seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * 1e6).astype(np.int64).astype("M8[us]")


def day_in_month(months: np.ndarray, day: int | str) -> np.ndarray:
    first, last = (
        months.astype("M8[D]"),
        (months + np.timedelta64(1, "M")).astype("M8[D]") - np.timedelta64(1, "D"),
    )
    if isinstance(day, int):
        return np.minimum(first + np.timedelta64(day - 1, "D"), last)
    if day == "first_weekday":
        return np.busday_offset(first, 0, roll="forward")
    return last if day == "end" else np.busday_offset(last, 0, roll="backward")


def day_keys(times: np.ndarray) -> np.ndarray:
    """Three ways to name each day of a year, [3, times]: 25 December; a third Monday; a last Monday."""
    days = as_dates(times).astype("M8[D]")
    months = days.astype("M8[M]")
    day, left = (days - months).astype(int), (day_in_month(months, "end") - days).astype(int)
    month = months.astype(int) % 12
    weekday = 100 * month + 10 * (days.astype(int) % 7)
    return np.stack([100 * month + day, 10_000 + weekday + day // 7, 20_000 + weekday + left // 7])
