"""Complete a time that is spread over columns: a date and a clock, or a year, month, week, day and hour."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from tensorrail.data.calendars.weeks import mondays
from tensorrail.data.reading.cells import Cells, ColumnCells, matches
from tensorrail.data.reading.clocks import clocks_from_digits, time_of_day
from tensorrail.data.reading.columns import Converter, Role
from tensorrail.data.reading.dates import MONTH_NUMBERS
from tensorrail.data.reading.kinds import kind_of
from tensorrail.data.reading.table import Table, locate, to_table
from tensorrail.settings.reading import Reading

CLOCK_NAME = r"\W*(time|time.of.day|hour|hr|zeit|uhrzeit|stunde|heure|hora|ora|时间|時刻|время)(\W.*)?"
DATE_NAME = r"\W*(date|datum|日期)\W*"
WEEK_NAME = r"(iso|calendar)?.?(week|wk)(.?(no|number|of.?year))?|kw|woche|semaine|semana"
CLOCK_CELL = r"\s*\d\d?(:\d\d|\.\d\d\.\d\d)\b.*"
# The name of each part of a date, the length of one, and how many there can be.
PARTS: list[tuple[str, np.timedelta64, int]] = [
    ("month|mon|mo|monat|mois|mes|月份?", np.timedelta64(1, "M"), 12),
    ("quarter|qtr", np.timedelta64(3, "M"), 4),
    ("day|dy|tag|jour|日", np.timedelta64(1, "D"), 31),
]


def time_parts(cells: Cells) -> dict[int, Role]:
    """The columns that `join_time` may want."""
    named = _named(
        cells, "|".join([CLOCK_NAME, DATE_NAME, WEEK_NAME, *(pattern for pattern, _, _ in PARTS)]), ""
    )
    return {
        at: "verbatim"
        for at, name in enumerate(cells.names)
        if name in named or _starts_with_time(cells, at) or _looks_like(cells, name, CLOCK_CELL)
    }


def join_time(
    table: Table, cells: Cells, time: str, keys: Sequence[str], hint: Reading | None = None
) -> Table:
    name, kind = cells.names[locate(time, cells)], table.frame[time].dtype.kind
    if kind == "m":
        return _add_date(table, cells, time, hint)
    if kind == "M" and _looks_like(cells, name, r"\s*\d{4}(\.0)?\s*"):
        if (weeks := _named(cells, WEEK_NAME, name)) and not _named(cells, PARTS[-1][0], name):
            table = _add_week(table, time, _column(table, cells, weeks[0]))
        for pattern, step, count in PARTS:
            if parts := _named(cells, pattern, name):
                table = _add_part(table, time, _column(table, cells, parts[0]), step, count)
    return _add_clock(table, cells, time, keys) if kind == "M" and _all_start(table, time, "D") else table


def _add_date(table: Table, cells: Cells, time: str, hint: Reading | None) -> Table:
    """The time column holds clocks alone."""
    clocks = table.frame[time].to_numpy()
    for position, name in enumerate(cells.names):
        dated = _starts_with_time(cells, position) or name in _named(cells, DATE_NAME, time)
        if dated and not _looks_like(cells, name, CLOCK_CELL):
            read = to_table(cells, {name: "time"}, table.reading, hint)
            if (dates := read.frame[name].to_numpy()).dtype.kind == "M":
                table = replace(table, reading=read.reading)
                return _joined(table, time, dates.astype("M8[D]") + clocks, f"Joined {name!r} to")
    return _joined(table, time, clocks / np.timedelta64(1, "s"), "Counted seconds since midnight for")


def _add_part(table: Table, time: str, column: ColumnCells, step: np.timedelta64, count: int) -> Table:
    unit = np.datetime_data(step.dtype)[0]
    words = column.cells.to_pandas().str.lower().str.strip("q.")
    numbers = pd.to_numeric(words, errors="coerce").fillna(words.map(MONTH_NUMBERS)).to_numpy(float)
    fits = np.isin(numbers[words.notna()], np.arange(1, count + 1)).all()
    if not (fits and words.notna().any() and _all_start(table, time, "M" if unit == "D" else "Y")):
        return table
    starts = table.frame[time].to_numpy().astype(f"M8[{unit}]")
    return _joined(
        table, time, (starts + (numbers - 1) * step).astype("M8[us]"), f"Joined {column.name!r} to"
    )


def _add_week(table: Table, time: str, column: ColumnCells) -> Table:
    weeks = pd.to_numeric(column.cells.to_pandas().str.lower().str.lstrip("w"), errors="coerce").to_numpy(
        float
    )
    years = table.frame[time].dt.year.to_numpy(float)
    dated = ~np.isnan(weeks + years)
    if not dated.any() or not 6 < weeks[dated].max() <= 53:  # Not the week of a month, nor a running count.
        return table
    times = np.full(len(weeks), "NaT", "M8[us]")
    times[dated] = mondays((100 * years + weeks)[dated])
    return _joined(table, time, times, f"Joined {column.name!r} to")


def _add_clock(table: Table, cells: Cells, time: str, keys: Sequence[str]) -> Table:
    """A clock under another name, such as that of sunrise, is joined only if the dates need it."""
    position = locate(time, cells)
    named = _named(cells, CLOCK_NAME, cells.names[position])
    for name in dict.fromkeys([*named, *cells.names[position + 1 : position + 2]]):
        clocked = _looks_like(cells, name, CLOCK_CELL)
        sure = clocked and (name in named or name.isdigit())
        if sure or ((clocked or name in named) and table.frame.duplicated([*keys, time]).any()):
            column = _column(table, cells, name)
            clocks = time_of_day(column) if clocked else _numbered_clocks(column.cells)
            if np.isnat(clocks).sum() == column.cells.null_count < len(clocks) / 2:
                return _joined(table, time, table.frame[time].to_numpy() + clocks, f"Joined {name!r} to")
    return table


def _numbered_clocks(cells: pa.Array) -> np.ndarray:
    """Hours, hhmm or hhmmss, by the largest."""
    numbers = pd.to_numeric(cells.to_pandas(), errors="coerce").to_numpy(float)
    numbers = np.where((numbers <= 240_000) & (numbers == numbers.round()), numbers, np.nan)
    largest = np.nan_to_num(numbers).max()
    return clocks_from_digits(numbers * (10_000 if largest <= 24 else 100 if largest <= 2400 else 1))


def _named(cells: Cells, pattern: str, besides: str) -> list[str]:
    return [name for name in cells.names if name != besides and re.fullmatch(pattern, name, re.IGNORECASE)]


def _starts_with_time(cells: Cells, position: int) -> bool:
    return kind_of(str(cells.columns[position][0].as_py()).strip()) == "time"


def _looks_like(cells: Cells, name: str, pattern: str) -> bool:
    return bool(matches(cells.columns[cells.names.index(name)][:100].cast(pa.string()), pattern).mean() > 0.5)


def _column(table: Table, cells: Cells, name: str) -> ColumnCells:
    # An hour of 0 is not missing, whatever a value of 0 is.
    reading = table.reading.model_copy(
        update={"missing": [mark for mark in table.reading.missing if mark != "0"]}
    )
    return ColumnCells(name, Converter(cells, reading, None).text(cells.names.index(name)), cells.lines)


def _all_start(table: Table, time: str, unit: str) -> bool:
    times = table.frame[time].dropna().to_numpy()
    return all((some == some.astype(f"M8[{unit}]")).all() for some in (times[:100], times))


def _joined(table: Table, time: str, times: np.ndarray, action: str) -> Table:
    frame = table.frame.copy(deep=False)
    frame[time] = times
    return replace(table, frame=frame, notes=[*table.notes, f"{action} the time in {time!r}."])
