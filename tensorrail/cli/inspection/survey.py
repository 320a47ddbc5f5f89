"""Read all of a file as training would, choosing the time and keys where they are not given."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from tensorrail.cli.inspection.options import named_columns
from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.columns import Role
from tensorrail.data.reading.files import naming, read_cells
from tensorrail.data.reading.guess import find_keys, is_series, time_candidates
from tensorrail.data.reading.joining import join_time
from tensorrail.data.reading.series import Layout, as_series, without_missing
from tensorrail.data.reading.table import Table, find_column, locate, to_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading


@dataclass(frozen=True)
class Survey:
    """A cleaned table, and the file's own names for the columns that have a part to play."""

    table: Table
    time: str | None
    target: str | None
    keys: list[str] = field(default_factory=list)
    unanswered: pd.DataFrame | None = None  # A series' rows without a target.


def survey(
    path: Path,
    reading: Reading,
    time: str | None,
    target: str | None,
    group: str | None,
    every: str | None = None,
    as_table: bool = False,
) -> Survey:
    every = None if every == "none" else every
    with naming(path):
        cells = read_cells(path, reading)
        time, target = (name and cells.names[locate(name, cells)] for name in (time, target))
        keys = named_columns(cells.aliases.get(group or "", group), cells.names)
        for entry in (*reading.missing, *reading.first_year):
            if scoped := re.match(r"([^=]*[^=<>!\s])\s*=", entry):  # A mark may be <=1.
                find_column(scoped[1], cells.names)
        given = [name for name in (time, target, *keys) if name]
        if len(set(given)) < len(given):
            raise UserError(f"`time`, `target` and `group` must be different columns, not {given}")
        if not time and not as_table:
            time, keys = _guess(cells, reading, target, keys, events=bool(every))
        if time:
            return _series(cells, reading, Layout(time, target, keys=keys, every=every))
        table = to_table(cells, dict.fromkeys(cells.names, "any"), reading)
        return Survey(without_missing(table, [target] if target else []), None, target)


def _series(cells: Cells, reading: Reading, layout: Layout) -> Survey:
    time, target = layout.time, layout.target
    # With a target the other columns may go unused, so a doubt in them stops nothing.
    roles: dict[str, Role] = dict.fromkeys(cells.names, "spare" if target else "any")
    table = join_time(to_table(cells, roles | layout.roles, reading), cells, time, layout.keys)
    numbers = [name for name in cells.names if name != time and table.frame[name].dtype.kind == "f"]
    if not target and len(numbers) == 1:  # It can only be the target, so its clashes are errors.
        cleaned = as_series(table, replace(layout, target=(target := numbers[0])))
        cleaned = cleaned if layout.every else as_series(table, layout)
    else:
        cleaned = as_series(table, layout)
    unanswered = table.frame[table.frame[target].isna()] if target else None
    return Survey(cleaned, time, layout.target, list(layout.keys), unanswered)


def _guess(
    cells: Cells, reading: Reading, target: str | None, keys: list[str], events: bool
) -> tuple[str | None, list[str]]:
    """The time and keys that make the file a series, if any do. Events may share their times."""
    table = to_table(cells, dict.fromkeys(cells.names, "spare"), reading)
    if target and table.frame[target].dtype.kind != "f":
        return None, []
    for time in time_candidates(table):
        if time in (target, *keys):
            continue
        frame = table.frame.copy(deep=False)
        frame[time] = to_table(cells, {time: "time"}, reading).frame[time]
        frame = join_time(replace(table, frame=frame), cells, time, keys).frame
        if keys or events or is_series(frame, time, []):
            return time, keys
        if found := find_keys(frame, time, [target] if target else []):
            return time, found
    return None, []
