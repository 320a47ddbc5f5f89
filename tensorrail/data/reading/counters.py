"""Tell what the numbers in a time column count: calendar digits, Unix time, Excel's days, or plain steps."""

import re

import numpy as np
import pandas as pd

from tensorrail.data.reading.clocks import clocks_from_digits
from tensorrail.errors import UserError

DATE_NAME = re.compile(
    r"date|datum|data|fecha|stamp|month|week|period|日期|时间|日付|날짜|дата", re.IGNORECASE
)
STEP_NAME = re.compile(r"step|index|sample|tick|iter|frame|^[tixn]$|^id$", re.IGNORECASE)
WEEKLY_NAME = re.compile(r"week|wk|kw|woche|semaine|semana", re.IGNORECASE)
COMPACT = {4: "years", 6: "YYYYMM", 8: "YYYYMMDD", 10: "YYYYMMDDhh", 12: "YYYYMMDDhhmm", 14: "YYYYMMDDhhmmss"}
EPOCH_UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
EARLIEST_EPOCH, LATEST_EPOCH = 1e8, 4.2e9  # 1973 and 2103
EXCEL_ZERO = np.datetime64("1899-12-30", "us")


def as_times(name: str, numbers: np.ndarray) -> tuple[np.ndarray, str] | None:
    """The times, NaT for NaN, and the name of their form. None for a plain counter."""
    known = ~np.isnan(numbers)
    values = numbers[known]
    if not len(values):
        return None
    found = _compact(name, values) or _epoch(name, values) or _excel(name, values)
    if not found:
        return None
    times = np.full(len(numbers), "NaT", "M8[us]")
    times[known] = found[0]
    return times, found[1]


def _compact(name: str, values: np.ndarray) -> tuple[np.ndarray, str] | None:
    digits = len(f"{np.median(values):.0f}")
    if digits not in COMPACT or (values % 1).any() or np.abs(values).max() > 1e14:
        return None
    if digits < 8 and STEP_NAME.search(name):
        return None
    if (
        digits == 6 and WEEKLY_NAME.search(name) and np.ptp(values) < 12
    ):  # A year's first weeks, not its months.
        return None
    padded = values.astype(np.int64) * 10 ** (14 - digits) + {4: 101_000_000, 6: 1_000_000}.get(digits, 0)
    years = padded // 10**10
    days = pd.to_datetime((padded // 10**6).astype(str), format="%Y%m%d", errors="coerce")
    clocks = clocks_from_digits(padded % 10**6)
    earliest = 1600 if digits < 10 else 1900  # 1701011200 is a Unix time in 2023.
    real = (years >= earliest) & (years <= 2200) & days.notna() & ~np.isnat(clocks)
    if real.all():
        return days.to_numpy() + clocks, COMPACT[digits]
    if digits == 8 and real.mean() > 0.9:
        raise UserError(
            f"column {name!r}: {values[~real][0]:.0f} is not a date; mend it or list it in `missing`"
        )
    return None


def _epoch(name: str, values: np.ndarray) -> tuple[np.ndarray, str] | None:
    size = np.abs(values)
    for unit, per_second in EPOCH_UNITS.items():
        if not EARLIEST_EPOCH <= size.max() / per_second <= LATEST_EPOCH:
            continue
        if size.min() / per_second < EARLIEST_EPOCH:
            steps = np.diff(np.unique(values)) / per_second
            if steps.max() > EARLIEST_EPOCH and size.min() >= EARLIEST_EPOCH:
                raise UserError(
                    f"column {name!r} mixes Unix times in different units; use one, or another `time`"
                )
            if np.median(steps) < 3600:
                return None
        return np.rint(values * (1e6 / per_second)).astype(np.int64).astype("M8[us]"), f"Unix {unit}, in UTC"
    return None


def _excel(name: str, values: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Days since 1899 look like any counter, but for a telling name or fractions of whole minutes."""
    if values.min() < 3000 or values.max() > 80_000:
        return None
    seconds = np.rint(values * 86_400)
    if not (
        DATE_NAME.search(name)
        or (values.min() > 30_000 and (values % 0.5).any() and not (seconds % 60).any())
    ):
        return None
    return EXCEL_ZERO + seconds.astype("m8[s]"), "Excel's day numbers"
