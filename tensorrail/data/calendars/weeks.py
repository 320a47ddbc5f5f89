"""ISO weeks written as numbers, such as 202352. A week's date is its Monday."""

import numpy as np

from tensorrail.data.calendars.offsets import nth_weekday
from tensorrail.errors import UserError

_DAY = np.timedelta64(1, "D")


def are_year_weeks(numbers: np.ndarray) -> bool:
    if not len(numbers) or not 197_000 < numbers.min() <= numbers.max() < 210_000:
        return False
    return bool(not (numbers % 1).any() and (numbers % 100).max() <= 53)


def mondays(numbers: np.ndarray) -> np.ndarray:
    years, weeks = np.divmod(numbers.astype(np.int64), 100)
    fourth = (years - 1970).astype("M8[Y]").astype("M8[D]") + 3 * _DAY  # It is always in week 1.
    days = nth_weekday(fourth + _DAY, -1, "Mon") + 7 * (weeks - 1) * _DAY
    if (wrong := year_weeks(days) != numbers).any():
        raise UserError(
            f"the times look like years and weeks, but {numbers[wrong][0]:.0f} is no ISO week; "
            "mend it, or give each week's first day as a date"
        )
    return days


def year_weeks(dates: np.ndarray) -> np.ndarray:
    """A week belongs to the year of its Thursday."""
    thursdays = nth_weekday(dates.astype("M8[D]") + _DAY, -1, "Mon") + 3 * _DAY
    years = thursdays.astype("M8[Y]")
    return 100 * (years.astype(int) + 1970) + (thursdays - years).astype(int) // 7 + 1
