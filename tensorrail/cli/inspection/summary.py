"""Describe a cleaned table in a screen of text."""

import numpy as np
import pandas as pd
from rich.cells import cell_len

from tensorrail.cli.inspection.survey import Survey
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.cells import quoted
from tensorrail.data.reading.guess import time_candidates
from tensorrail.data.reading.series import series_numbers
from tensorrail.data.reading.writing import spell
from tensorrail.phrases import counted

COLUMNS_SHOWN = 60
KINDS = {"f": "number", "M": "time"}


def summarize(found: Survey) -> str:
    frame, reading = found.table.frame, found.table.reading
    size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    lines = [f"A {'series' if found.time else 'table'} of {size}.", "", *_columns(found), ""]
    if found.time:
        lines += [*_times(frame, found.time, found.keys), ""]
    elif dated := [name for name in time_candidates(found.table) if name != found.target]:
        lines += [
            f"{dated[0]!r} holds dates, but the rows do not form a series. `time` reads them as one.",
            "",
        ]
    lines += [
        f"Read with {key}: {value}." for key in ("decimal", "date_order") if (value := getattr(reading, key))
    ]
    return "\n".join(lines + found.table.notes)


def _columns(found: Survey) -> list[str]:
    frame = found.table.frame
    parts = {found.time: "time", found.target: "target"} | dict.fromkeys(found.keys, "group")
    names = [name for at, name in enumerate(frame.columns) if at < COLUMNS_SHOWN or name in parts]
    rows = [["Column", "Type", "Use", "Missing", "Values"]]
    for name in names:
        column = frame[name]
        kind = KINDS.get(column.dtype.kind, "text")
        shown = name if name.isprintable() else repr(name)
        rows.append([shown, kind, parts.get(name, ""), f"{column.isna().sum():,}", _values(column.dropna())])
    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    return lines + [f"… and {frame.shape[1] - len(names):,} more"] * (frame.shape[1] > len(names))


def _values(column: pd.Series) -> str:
    if column.empty:
        return "none"
    if column.dtype.kind in KINDS:
        return " to ".join(spell(column.agg(["min", "max"])).to_pylist())
    counts = column.value_counts()
    commonest = ", ".join(f"{quoted(str(word))} ({count:,})" for word, count in counts.head(3).items())
    return commonest + f" and {len(counts) - 3:,} more" * (len(counts) > 3)


def _times(frame: pd.DataFrame, time: str, keys: list[str]) -> list[str]:
    frame = frame.drop_duplicates([*keys, time])
    times = frame[time].to_numpy()
    groups = series_numbers(frame, keys)
    lines = [f"Span:       {_values(frame[time])}"]
    if keys:
        sizes = np.bincount(groups)
        lines.append(f"Series:     {len(sizes):,}, of {sizes.min():,} to {sizes.max():,} rows")
    within = groups[1:] == groups[:-1]
    if not within.any():
        return lines
    calendar = infer_calendar(times, groups)
    gaps = calendar.gaps(calendar.read(times)) * within
    lines.append(f"Frequency:  {calendar.description}")
    if not gaps.any():
        return [*lines, "Gaps:       none"]
    start = int(gaps.argmax())
    longest = " and ".join(spell(frame[time].iloc[start : start + 2]).to_pylist())
    missing = counted(gaps.sum(), "missing step")
    return [
        *lines,
        f"Gaps:       {np.count_nonzero(gaps):,}, with {missing}; the longest is between {longest}",
    ]
