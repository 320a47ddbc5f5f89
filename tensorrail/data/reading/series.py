"""Read a table file as one time series, or as many told apart by key columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.calendars.checks import stray_rows
from tensorrail.data.reading.bulk import read_needed
from tensorrail.data.reading.cells import at_lines
from tensorrail.data.reading.codes import NEGATIVE, POSITIVE
from tensorrail.data.reading.columns import Role, for_pandas
from tensorrail.data.reading.files import Source, naming
from tensorrail.data.reading.joining import join_time, time_parts
from tensorrail.data.reading.labels import one_spelling
from tensorrail.data.reading.periods import plan_periods, sum_periods
from tensorrail.data.reading.repeats import merge_repeats
from tensorrail.data.reading.table import Table, found_columns, place, to_table
from tensorrail.data.reading.writing import spell
from tensorrail.data.schema import Ranges
from tensorrail.errors import UserError
from tensorrail.phrases import counted
from tensorrail.settings.reading import Reading

SUSPECTS = {0, *NEGATIVE, *POSITIVE}
MAX_LEVELS = 20  # A column that mixes more numbers than this with words is a faulty column of numbers.


@dataclass(frozen=True)
class Layout:
    """The part that each column of a series' file plays."""

    time: str
    target: str | None  # None for a file of future rows alone.
    features: Sequence[str] = ()
    keys: Sequence[str] = ()
    known: Mapping[str, Role] = field(default_factory=dict)  # "spare" leaves the type to the cells.
    every: str | None = None

    @property
    def values(self) -> list[str]:
        return [self.target, *self.features] if self.target else []

    @property
    def names(self) -> list[str]:
        return [*self.keys, self.time, *self.values, *self.known]

    @property
    def roles(self) -> dict[str, Role]:
        keys: dict[str, Role] = dict.fromkeys(self.keys, "key")
        numbers: dict[str, Role] = dict.fromkeys(self.values, "number")
        return {**keys, self.time: "time", **numbers, **self.known}


def read_series(
    source: Source,
    reading: Reading,
    time: str,
    target: str | None,
    features: Sequence[str] = (),
    hint: Reading | None = None,
    ranges: Ranges | None = None,
    **more: Any,
) -> Table:
    """The columns of a `Layout`, whose other fields are in `more`, sorted by the keys and then oldest first.

    Time is naive datetime64, or float64 for a plain counter. Missing features stay NaN. With known
    columns, the rows after a series' last value are kept: they are its future.
    """
    layout = Layout(time, target, features, **more)
    roles = layout.roles
    with naming(source):
        cells = read_needed(
            source, reading, hint, lambda head: time_parts(head) | place(roles, head, reading)
        )
        if len(place(roles, cells, reading)) < len(layout.names):
            raise UserError(
                "`group`, `time`, `target`, `features` and `known` must be different columns, "
                f"not {layout.names}"
            )
        table = join_time(
            to_table(cells, roles, reading, hint, ranges), cells, layout.time, layout.keys, hint
        )
        texts = [name for name in layout.known if roles[name] == "spare" and table.frame[name].dtype == "str"]
        doubtful = [name for name in texts if table.frame[name].nunique() > MAX_LEVELS]
        to_table(cells, dict.fromkeys(doubtful, "any"), reading, hint)  # It names a faulty cell, if any is.
        return as_series(table, layout)


def as_series(table: Table, layout: Layout) -> Table:
    """Sort the rows, and settle times that are repeated.

    With neither a target nor known columns, repeated times that differ are kept.
    """
    time, keys, target = layout.time, layout.keys, layout.target
    table = _with_keys_mended(without_missing(table, [*keys, time]), keys, time)
    if target:
        table.require_sure(target)
        table = without_missing(table, [target], future_rows(table.frame, layout) if layout.known else False)
        _refuse_strays(table.frame[time])
    if layout.every and target:
        return sum_periods(
            replace(table, frame=table.frame[layout.names]), keys, time, layout.values, layout.every
        )
    if layout.every and layout.known:
        return plan_periods(table, keys, time, layout.every)
    return _one_row_a_time(table, layout)


def _with_keys_mended(table: Table, keys: Sequence[str], time: str) -> Table:
    """A few `PARIS` are of the series `Paris`, unless both have a row at one time."""
    verbatim = found_columns(table.reading.text_columns, keys).values()
    for key in (key for key in keys if key not in verbatim and table.frame[key].dtype == "str"):
        given = pa.chunked_array(table.frame[key]).combine_chunks()
        cells, remarks = one_spelling(given)
        if cells is given:
            continue
        frame = table.frame.assign(**{key: for_pandas(cells)})
        if frame.duplicated([*keys, time]).sum() == table.frame.duplicated([*keys, time]).sum():
            notes = [f"Column {key!r}: {remark[0].lower()}{remark[1:]}" for remark in remarks]
            table = replace(table, frame=frame, notes=[*table.notes, *notes])
    return table


def _one_row_a_time(table: Table, layout: Layout) -> Table:
    time, keys = layout.time, layout.keys
    frame, notes = table.frame, list(table.notes)
    times, groups = frame[time].to_numpy(), series_numbers(frame, keys)
    if not _in_order(times, groups):
        order = np.lexsort((times, groups))
        frame, times, groups = frame.take(order), times[order], groups[order]
        by = f"by {', '.join(map(repr, keys))} and then " * bool(keys)
        notes.append(f"Sorted the rows {by}oldest first.")
    repeats = np.append(False, (times[1:] == times[:-1]) & (groups[1:] == groups[:-1]))
    if repeats.any():
        rule = table.reading.repeated_times
        frame, merged = merge_repeats(frame, repeats, time, keys, layout.values, list(layout.known), rule)
        notes += merged
    measured = layout.values or [name for name in frame.columns if name not in (time, *layout.known)]
    notes += [note for name in measured if (note := _suspect_placeholder(frame[name]))]
    return replace(table, frame=frame, notes=notes)


def series_numbers(frame: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """Each row's series, numbered from 0 in the order of the keys."""
    return frame.groupby(list(keys)).ngroup().to_numpy() if keys else np.zeros(len(frame), np.int8)


def future_rows(frame: pd.DataFrame, layout: Layout) -> np.ndarray:
    """The rows that come after the last value of their series."""
    times = frame[layout.time]
    last = (
        times.where(frame[layout.target].notna()).groupby(series_numbers(frame, layout.keys)).transform("max")
    )
    return ~(times <= last).to_numpy()


def without_missing(table: Table, names: Sequence[str], spared: np.ndarray | bool = False) -> Table:
    """Drop, with a note, the rows that lack any of these columns."""
    frame, notes = table.frame, list(table.notes)
    for name in names:
        missing = frame[name].isna().to_numpy()
        if missing.all():
            raise UserError(f"column {name!r} has no values; choose another column, or check `missing`")
        missing = missing & np.logical_not(spared)
        if missing.any():
            rows = counted(missing.sum(), "row")
            notes.append(f"Dropped {rows} with no {name!r} ({at_lines(frame.index[missing].to_numpy())}).")
            frame = frame[~missing]
    return replace(table, frame=frame, notes=notes)


def _refuse_strays(times: pd.Series) -> None:
    if times.dtype.kind == "M" and len(rows := stray_rows(as_numbers(times.to_numpy()))):
        strays = times.iloc[rows]
        first, last = spell(times.drop(strays.index).agg(["min", "max"])).to_pylist()
        raise UserError(
            f"the time {spell(strays)[0]} ({at_lines(np.sort(strays.index))}) lies far from the others, "
            f"which run from {first} to {last}; mend it, or remove the row"
        )


def _in_order(times: np.ndarray, groups: np.ndarray) -> bool:
    steps = np.diff(groups)
    return bool(((steps > 0) | ((steps == 0) & (times[1:] >= times[:-1]))).all())


def _suspect_placeholder(column: pd.Series) -> str | None:
    """A round value apart from the others, yet not surely a code: a price of 0 on a day without trade."""
    values = column.to_numpy() if column.dtype.kind == "f" else np.empty(0)
    for mark in sorted({np.fmin.reduce(values), np.fmax.reduce(values)} & SUSPECTS) if len(values) else ():
        known = values[~np.isnan(values)]
        others = known[known != mark]
        if len(others) < max(10, 2 * len(known) / 3):
            continue
        if np.abs(others - mark).min() > 2 * np.median(np.abs(np.diff(others[:10_000]))) > 0:
            lines = np.sort(column.index[values == mark])
            found = f"{f'{mark:g}' if mark else 'zeros'} in {counted(len(lines), 'row')} ({at_lines(lines)})"
            entry = f"{column.name}={mark:g}"
            advice = f"If {mark:g} means missing, list {entry!r} in `missing`; if it is real, do nothing."
            return f"Column {column.name!r}: {found}, far from the other values. {advice}"
    return None
