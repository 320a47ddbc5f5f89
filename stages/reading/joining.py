"""Complete a time that is spread over columns: a date and a clock, or a year, month, day and hour."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from stages.reading.cells import Cells, Column, matches
from stages.reading.clocks import time_of_day
from stages.reading.columns import Converter
from stages.reading.dates import MONTH_NUMBERS
from stages.reading.table import Table, locate

CLOCK_NAME = r"\W*(time|time.of.day|hour|hr|zeit|uhrzeit|stunde|heure|hora|ora|时间|時刻|время)(\W.*)?"
PART_NAMES = {
    "month": "month|mon|mo|monat|mois|mes|月份?",
    "quarter": "quarter|qtr",
    "day": "day|dy|tag|jour|日",
}


def join_time(table: Table, cells: Cells, time: str, group: str | None) -> Table:
    if table.frame[time].dtype.kind != "M":
        return table
    for part, pattern in PART_NAMES.items():
        name = next((name for name in cells.names if re.fullmatch(pattern, name, re.IGNORECASE)), None)
        unit = "D" if part == "day" else "M"
        if (
            name
            and locate(time, cells) != locate(name, cells)
            and _all_start(table, time, "M" if unit == "D" else "Y")
        ):
            table = _add_part(table, time, _column(table, cells, name), part, unit)
    return _add_clock(table, cells, time, group) if _all_start(table, time, "D") else table


def _add_part(table: Table, time: str, column: Column, part: str, unit: str) -> Table:
    words = pd.Series(column.cells.to_pandas()).str.lower().str.strip("q.")
    numbers = pd.to_numeric(words, errors="coerce").fillna(words.map(MONTH_NUMBERS)).to_numpy(float)
    if not np.isin(numbers[~words.isna()], np.arange(1, {"month": 13, "quarter": 5, "day": 32}[part])).all():
        return table
    steps = ((numbers - 1) * (3 if part == "quarter" else 1)).astype(f"m8[{unit}]")
    starts = table.frame[time].to_numpy().astype(f"M8[{unit}]")
    return _joined(table, time, (starts + steps).astype("M8[us]"), column.name)


def _add_clock(table: Table, cells: Cells, time: str, group: str | None) -> Table:
    """A clock under another name, such as that of sunrise, is joined only if the dates need it."""
    position = locate(time, cells)
    named = [name for name in cells.names if re.fullmatch(CLOCK_NAME, name, re.IGNORECASE)]
    for name in dict.fromkeys([*named, *cells.names[position + 1 : position + 2]]):
        start = cells.columns[locate(name, cells)][:100].combine_chunks().cast(pa.string())
        clocked = matches(start, r"\s*\d\d?(:\d\d|\.\d\d\.\d\d).*").mean() > 0.5
        if locate(name, cells) == position or not (clocked or name in named):
            continue
        needed = table.frame.duplicated([group, time] if group else [time]).any()
        if needed or (clocked and (name in named or name.isdigit())):
            column = _column(table, cells, name)
            clocks = time_of_day(column.cells) if clocked else _numbered_clocks(column.cells)
            wrong = np.isnat(clocks) & np.asarray(column.cells.is_valid())
            if not wrong.any():
                return _joined(table, time, table.frame[time].to_numpy() + clocks, name)
            if clocked:
                raise column.refusal(wrong, "is not a time of day", "mend it, or list it in `missing`")
    return table


def _numbered_clocks(cells: pa.Array) -> np.ndarray:
    """Hours, hhmm or hhmmss, by the largest."""
    numbers = pd.to_numeric(cells.to_pandas(), errors="coerce").to_numpy(float)
    largest = np.nan_to_num(numbers).max()
    full = numbers * (10_000 if largest <= 24 else 100 if largest <= 2400 else 1)
    hour, minute, second = full // 10_000, full // 100 % 100, full % 100
    real = (full >= 0) & (hour <= 24) & (minute < 60) & (second < 60) & (numbers % 1 == 0)
    return np.where(real, 3600 * hour + 60 * minute + second, np.nan).astype("m8[s]")


def _column(table: Table, cells: Cells, name: str) -> Column:
    return Column(name, Converter(cells, table.reading, None).text(locate(name, cells)), cells.lines)


def _all_start(table: Table, time: str, unit: str) -> bool:
    times = table.frame[time].dropna().to_numpy()
    return all((some == some.astype(f"M8[{unit}]")).all() for some in (times[:100], times))


def _joined(table: Table, time: str, times: np.ndarray, other: str) -> Table:
    note = f"Joined {other!r} to the time in {time!r}."
    frame = table.frame.copy(deep=False)
    frame[time] = times
    return replace(table, frame=frame, notes=[*table.notes, note])
