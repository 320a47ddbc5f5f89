"""Read a table file as one time series, or as many told apart by a group column."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.data.reading.bulk import read_needed
from tensorrail.data.reading.cells import at_lines, counted
from tensorrail.data.reading.columns import Role
from tensorrail.data.reading.files import naming
from tensorrail.data.reading.joining import join_time, time_parts
from tensorrail.data.reading.repeats import merge_repeats
from tensorrail.data.reading.table import Table, place, to_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

SUSPECTS = {0, -99, -99.9, -99.99, -999, -999.9, -9999, -99999, 999, 999.9, 9999, 9999.9, 99999}


def read_series(
    source: Path | pd.DataFrame,
    reading: Reading,
    time: str,
    target: str,
    features: Sequence[str] = (),
    group: str | None = None,
    hint: Reading | None = None,
) -> Table:
    """The columns [group], time, target and features, sorted by group and then oldest first.

    Time is naive datetime64, or float64 for a plain counter. Missing features stay NaN.
    """
    names = [*([group] if group else []), time, target, *features]
    roles: dict[str, Role] = dict.fromkeys(names, "number")
    roles |= {time: "time", group: "key"} if group else {time: "time"}
    with naming(source):
        cells = read_needed(
            source, reading, hint, lambda head: time_parts(head) | place(roles, head, reading)
        )
        if len(place(roles, cells, reading)) < len(names):
            raise UserError(
                f"`group`, `time`, `target` and `features` must be different columns, not {names}"
            )
        table = join_time(to_table(cells, roles, reading, hint), cells, time, group, hint)
        return as_series(table, time, [target, *features], group)


def as_series(table: Table, time: str, values: Sequence[str], group: str | None) -> Table:
    """Sort the rows, and settle times that are repeated.

    `values` is the target and then the features. If it is empty, repeated times that differ are kept.
    """
    keys = [group, time] if group else [time]
    table = without_missing(table, [*keys, *values[:1]])
    frame, notes = table.frame, list(table.notes)
    times = frame[time].to_numpy()
    groups = pd.factorize(frame[group], sort=True)[0] if group else np.zeros(len(frame), np.int8)
    if not _in_order(times, groups):
        order = np.lexsort((times, groups))
        frame, times, groups = frame.take(order), times[order], groups[order]
        notes.append(f"Sorted the rows {f'by {group!r} and then ' if group else ''}oldest first.")
    repeats = np.append(False, (times[1:] == times[:-1]) & (groups[1:] == groups[:-1]))
    if repeats.any():
        frame, merged = merge_repeats(frame, repeats, time, values, table.reading.repeated_times)
        notes += merged
    notes += [
        note
        for name in values or frame.columns
        if name != time and (note := _suspect_placeholder(frame[name]))
    ]
    return replace(table, frame=frame, notes=notes)


def without_missing(table: Table, names: Sequence[str]) -> Table:
    """Drop, with a note, the rows that lack any of these columns."""
    frame, notes = table.frame, list(table.notes)
    for name in names:
        missing = frame[name].isna().to_numpy()
        if missing.all():
            raise UserError(f"column {name!r} has no values; choose another column, or check `missing`")
        if missing.any():
            rows = counted(missing.sum(), "row")
            notes.append(f"Dropped {rows} with no {name!r} ({at_lines(frame.index[missing].to_numpy())}).")
            frame = frame[~missing]
    return replace(table, frame=frame, notes=notes)


def _in_order(times: np.ndarray, groups: np.ndarray) -> bool:
    steps = np.diff(groups)
    return bool(((steps > 0) | ((steps == 0) & (times[1:] >= times[:-1]))).all())


def _suspect_placeholder(column: pd.Series) -> str | None:
    """A round value far from all the others, like a price of 0 on a day without trade, or -999 degrees."""
    values = column.to_numpy() if column.dtype.kind == "f" else np.empty(0)
    for mark in sorted({np.fmin.reduce(values), np.fmax.reduce(values)} & SUSPECTS) if len(values) else ():
        known = values[~np.isnan(values)]
        others = known[known != mark]
        if len(others) < max(10, 2 * len(known) / 3):
            continue
        if np.abs(others - mark).min() > 2 * np.median(np.abs(np.diff(others[:10_000]))) > 0:
            lines = np.sort(column.index[values == mark])
            found = f"{f'{mark:g}' if mark else 'zeros'} in {counted(len(lines), 'row')} ({at_lines(lines)})"
            advice = f"If {mark:g} means missing, list it in `missing`."
            return f"Column {column.name!r}: {found}, far from the other values. {advice}"
    return None
