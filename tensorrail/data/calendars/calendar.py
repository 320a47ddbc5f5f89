"""The rhythm of a series: its step, the times when it rests, and so its future times.

Dates are float seconds since 1970 here, so that dated and numbered series share one code path.
`tensorrail.data.calendars.inference` works a calendar out from the times.
"""

from datetime import timedelta, timezone
from typing import Literal

import numpy as np
from pydantic import BaseModel

from tensorrail.data.calendars.months import ALL_MONTHS, MONTH_DAYS, FiscalYear, day_in_month
from tensorrail.data.calendars.weeks import mondays, year_weeks

MINUTE, HOUR, DAY, WEEK, YEAR = 60, 3600, 86_400, 604_800, 31_556_952


class Calendar(BaseModel, frozen=True, defer_build=True):
    unit: Literal["number", "second", "month"]
    step: float
    regular: bool = True  # Every time is a whole number of steps from the others.
    month_day: int | str = 1  # As `day_in_month` takes it.
    second_day: int | str | None = None  # Of a series with two rows a month.
    fiscal: FiscalYear | None = None
    closed: list[int] = []  # The steps of a week, counted from Thursday, that the series skips.
    holidays: list[int] = []  # Values of `day_keys` that it skips.
    keeps_gaps: bool = True  # A missing step keeps its place. Otherwise each row is simply the next step.
    numbered_weeks: bool = False  # The file writes a week as 202352.
    # The file gives local midnights on another clock, such as UTC. These seconds later, winter's is midnight.
    to_midnight: int | None = None
    offsets: tuple[int, int] | None = None  # From UTC in seconds: of the times, and to show them at.

    @property
    def seconds(self) -> float:
        """The mean length of a step."""
        return {"number": np.inf, "second": self.step, "month": self.step * YEAR / 12}[self.unit]

    @property
    def description(self) -> str:
        if self.unit == "number":
            return f"steps of {self.step:g}"
        if self.fiscal:
            return f"{len(self.fiscal.weeks)} fiscal periods a year"
        if self.second_day:
            return "twice a month"
        if self.unit == "month":
            period = {1: "month", 3: "quarter", 12: "year"}.get(int(self.step), f"{self.step:g}-month")
            day = MONTH_DAYS.get(str(self.month_day))
            return f"{period} {day}" if day else f"{period}ly"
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
        return [period for period in (DAY, WEEK, YEAR) if period >= 2 * self.seconds]

    @property
    def seasons(self) -> list[int]:
        """The steps in each of those cycles."""
        if self.unit == "month":
            return [round(12 / self.step) for _ in self.periods]
        week = WEEK / self.step - len(self.closed)
        days = len({slot * self.step // DAY for slot in self._open_slots()}) if self.closed else 7
        steps = {DAY: week / days, WEEK: week, YEAR: week * YEAR / WEEK - len(self.holidays)}
        return [round(steps[period]) for period in self.periods]

    def read(self, times: np.ndarray) -> np.ndarray:
        """A file's times, dates or numbers, as this calendar counts them."""
        if self.numbered_weeks:
            if times.dtype.kind == "M" and (times == times.astype("M8[M]")).all():
                # A short file with weeks 1 to 12 alone was read as months.
                years, months = np.divmod(times.astype("M8[M]").astype(int), 12)
                times = 100 * (years + 1970) + months + 1
            times = times if times.dtype.kind == "M" else mondays(times)
        times = as_numbers(times).astype(float, copy=False)
        if self.to_midnight is None:
            return times
        midnights = np.rint((times + self.to_midnight) / DAY) * DAY
        return np.where(np.abs(times + self.to_midnight - midnights) <= HOUR, midnights, times)

    def gaps(self, times: np.ndarray) -> np.ndarray:
        """How many steps are missing after each of one series' times but the last."""
        times = as_numbers(times)
        if (listed := self._listed()) is not None:
            steps = np.diff(nearest(listed, times))
        elif self.unit == "month":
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
        if (listed := self._listed()) is not None:
            return listed[nearest(listed, times) + steps] + times % DAY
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
        """Times as the file had them: dates, pandas timestamps with an offset, or numbers."""
        if self.unit == "number":
            return np.round(times, 9)
        if self.numbered_weeks:
            return year_weeks(as_dates(times))
        if self.offsets is None:
            return as_dates(times)
        import pandas as pd

        distinct, places = np.unique(times, return_inverse=True)
        utc = pd.DatetimeIndex(as_dates(distinct - self.offsets[0]), tz="UTC")
        local = utc.tz_convert(timezone(timedelta(seconds=self.offsets[1])))
        return local.to_numpy(object)[places.reshape(np.shape(times))]

    def spell(self, times: np.ndarray) -> list[str]:
        """For messages."""
        shown = self.show(times)
        if self.unit == "number" or self.numbered_weeks:
            return [f"{time:.12g}" for time in shown]
        if self.offsets:
            return [time.isoformat() for time in shown]
        return np.datetime_as_string(shown, "s" if (times % DAY).any() else "D").tolist()

    def _listed(self) -> np.ndarray | None:
        """Every date of a calendar whose steps are neither equal nor months."""
        if self.fiscal:
            return as_numbers(self.fiscal.days())
        if self.second_day is None:
            return None
        days = [day_in_month(ALL_MONTHS, day) for day in (self.month_day, self.second_day)]
        return as_numbers(np.column_stack(days).ravel())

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


def nearest(ordered: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each time, the position of the closest of `ordered`."""
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, times)


def day_keys(times: np.ndarray) -> np.ndarray:
    """Three ways to name each day of a year, [3, times]: 25 December; a third Monday; a last Monday."""
    days = as_dates(times).astype("M8[D]")
    months = days.astype("M8[M]")
    day, left = (days - months).astype(int), (day_in_month(months, "end") - days).astype(int)
    month = months.astype(int) % 12
    weekday = 100 * month + 10 * (days.astype(int) % 7)
    return np.stack([100 * month + day, 10_000 + weekday + day // 7, 20_000 + weekday + left // 7])
