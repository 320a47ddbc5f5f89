"""Read all of a file as training would, choosing the time and keys where they are not given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from tensorrail.cli.inspection.options import named_columns
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.columns import Role
from tensorrail.data.reading.files import naming, read_cells
from tensorrail.data.reading.guess import find_keys, is_series, time_candidates
from tensorrail.data.reading.joining import join_time
from tensorrail.data.reading.series import Layout, as_series, series_numbers, without_missing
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


def are_cases(frame: pd.DataFrame, time: str, keys: Sequence[str] = (), gaps_allowed: bool = False) -> bool:
    """Customers with the moments they signed up are not a series, though few moments are the same.

    The rows are sorted by the keys and the time, and repeat none.
    """
    if frame.shape[1] <= 3:
        return False
    times = frame[time].to_numpy()
    calendar = infer_calendar(times, series_numbers(frame, keys))
    return not (calendar.regular and (gaps_allowed or (calendar.gaps(calendar.read(times)) > 0).mean() < 0.5))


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
        if keys or events:
            return time, keys
        alone = is_series(frame, time, [])
        found = [] if alone else find_keys(frame, time, [target] if target else [])
        if (alone or found) and not (
            reading.repeated_times == "error" and _clash_by_chance(frame, time, found)
        ):
            return time, found
    return None, []


def _clash_by_chance(frame: pd.DataFrame, time: str, keys: list[str]) -> bool:
    """Read as a series, a table would be refused for two customers who share a day."""
    known = frame.dropna(subset=[*keys, time])
    repeats = known.duplicated([*keys, time])
    return bool(repeats.any()) and are_cases(known[~repeats].sort_values([*keys, time]), time, keys)
