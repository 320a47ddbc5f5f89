"""Read all of a file as training would, choosing the time and group where they are not given."""

from dataclasses import dataclass, replace
from pathlib import Path

from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.columns import Role
from tensorrail.data.reading.files import naming, read_cells
from tensorrail.data.reading.guess import group_candidates, is_series, time_candidates
from tensorrail.data.reading.joining import join_time
from tensorrail.data.reading.series import as_series, without_missing
from tensorrail.data.reading.table import Table, locate, to_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading


@dataclass(frozen=True)
class Survey:
    """A cleaned table, and the file's own names for the columns that have a part to play."""

    table: Table
    time: str | None
    target: str | None
    group: str | None


def survey(path: Path, reading: Reading, time: str | None, target: str | None, group: str | None) -> Survey:
    with naming(path):
        cells = read_cells(path, reading)
        time, target, group = (name and cells.names[locate(name, cells)] for name in (time, target, group))
        given = [name for name in (time, target, group) if name]
        if len(set(given)) < len(given):
            raise UserError(f"`time`, `target` and `group` must be different columns, not {given}")
        if not time:
            time, group = _guess(cells, reading, target, group)
        if not time:
            table = to_table(cells, dict.fromkeys(cells.names, "any"), reading)
            return Survey(without_missing(table, [target] if target else []), None, target, None)
        # With a target the other columns may go unused, so a doubt in them stops nothing.
        roles: dict[str, Role] = dict.fromkeys(cells.names, "spare" if target else "any")
        parts: dict[str | None, Role] = {time: "time", target: "number", group: "key"}
        roles |= {name: role for name, role in parts.items() if name}
        table = join_time(to_table(cells, roles, reading), cells, time, group)
        numbers = [name for name in cells.names if name != time and table.frame[name].dtype.kind == "f"]
        if not target and len(numbers) == 1:
            as_series(table, time, numbers, group)  # It can only be the target, so its clashes are errors.
        return Survey(as_series(table, time, [target] if target else [], group), time, target, group)


def _guess(
    cells: Cells, reading: Reading, target: str | None, group: str | None
) -> tuple[str | None, str | None]:
    """The time and group that make the file a series, if any do."""
    table = to_table(cells, dict.fromkeys(cells.names, "spare"), reading)
    if target and table.frame[target].dtype.kind != "f":
        return None, None
    for time in time_candidates(table):
        if time in (target, group):
            continue
        frame = table.frame.copy(deep=False)
        frame[time] = to_table(cells, {time: "time"}, reading).frame[time]
        frame = join_time(replace(table, frame=frame), cells, time, group).frame
        if group or is_series(frame, time, None):
            return time, group
        if groups := group_candidates(frame, time):
            return time, groups[0]
    return None, None
