"""Read a table file, or a frame, into typed columns."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tensorrail.data.reading.bulk import read_needed
from tensorrail.data.reading.cells import CellError, Cells, alike, loose_name
from tensorrail.data.reading.columns import Converter, Role, for_pandas
from tensorrail.data.reading.files import Source, naming, read_cells
from tensorrail.data.schema import Ranges
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

NAMES_SHOWN = 40
LOOSE_ROLES = ("any", "spare", "text", "label")  # Those that `text_columns` overrides.


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # Columns of float64, text or naive datetime64; the index is the line in the file.
    notes: list[str]  # Sentences on all that was skipped, dropped, merged or is suspicious.
    reading: Reading  # The settings, with the formats and codes that the file showed filled in.
    units: dict[str, str] = field(default_factory=dict)  # What was taken off a column's numbers: kg, %, $.
    doubts: dict[str, UserError] = field(
        default_factory=dict
    )  # By column: a doubtful code that was taken as missing.

    def require_sure(self, target: str) -> None:
        """An input loses little if a real 999 counts as missing, but a target would lose its extreme."""
        if target in self.doubts:
            raise self.doubts[target]


def read_table(
    source: Source,
    reading: Reading,
    columns: Sequence[str] | None = None,
    text: Sequence[str] = (),
    hint: Reading | None = None,
    *,
    numbers: Sequence[str] = (),
    spare: Sequence[str] = (),
    every_row: bool = False,
    ranges: Ranges | None = None,
) -> Table:
    """Read `columns`, or all of them, under the names given. Other columns are not checked.

    Those in `text` stay text whatever they look like, and those in `numbers` must be numbers. `hint`, the
    reading of an earlier file, settles what this one leaves open. With `every_row`, a row without values
    is kept if cases follow it, so that predictions line up with the file. A frame never loses a row.
    A doubt in a `spare` column is no error: it stays text. The `ranges` of training settle what -999 is.
    """

    def roles(cells: Cells) -> dict[str, Role]:
        given: dict[int, Role] = {locate(name, cells): "spare" for name in spare}
        given |= {locate(name, cells): "text" for name in text}
        given |= {locate(name, cells): "number" for name in numbers}
        names = cells.names if columns is None else columns
        return {name: given.get(locate(name, cells), "any") for name in names}

    with naming(source):
        cells = read_needed(
            source, reading, hint, lambda head: place(roles(head), head, reading, hint), every_row
        )
        return to_table(cells, roles(cells), reading, hint, ranges)


def header(source: Source, reading: Reading) -> list[str]:
    """The names of the columns."""
    with naming(source):
        return read_cells(source, reading, head_only=True).names


def find_column(name: str, names: Sequence[str]) -> str:
    """The one of `names` that is meant, regardless of padding and letter case."""
    if len(found := alike(name, names)) == 1:
        return found[0]
    loose = {loose_name(other): other for other in names}
    near = found or [loose[match] for match in difflib.get_close_matches(loose_name(name), loose, 1)]
    suggestion = f" (did you mean {' or '.join(map(repr, near))}?)" if near else ""
    listed = ", ".join(map(repr, names[:NAMES_SHOWN])) + ", …" * (len(names) > NAMES_SHOWN)
    raise CellError(f"there is no column {name!r}{suggestion}; the columns are {listed}", name)


def found_columns(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """For each of the wanted columns that is there, the one of `names` that is meant."""
    return {name: found[0] for name in wanted if len(found := alike(name, names)) == 1}


def locate(name: str, cells: Cells) -> int:
    """The position of a column, which may also be called by its name in a further header row."""
    if name in cells.names:
        return cells.names.index(name)
    try:
        return cells.names.index(find_column(name, cells.names))
    except UserError:
        if (meant := cells.aliases.get(name.strip())) not in cells.names:
            raise
        return cells.names.index(meant)


def place(
    roles: Mapping[str, Role], cells: Cells, reading: Reading, hint: Reading | None = None
) -> dict[int, Role]:
    """The roles by position, with `text_columns` applied."""
    listed = [*reading.text_columns, *(hint.text_columns if hint else [])]
    texts = {name for each in listed for name in alike(each, cells.names)}
    placed = {locate(name, cells): role for name, role in roles.items()}
    if not texts:
        return placed
    return {
        at: "verbatim" if role in LOOSE_ROLES and cells.names[at] in texts else role
        for at, role in placed.items()
    }


def to_table(
    cells: Cells,
    roles: Mapping[str, Role],
    reading: Reading,
    hint: Reading | None = None,
    ranges: Ranges | None = None,
) -> Table:
    converter = Converter(cells, reading, hint)
    columns, units = convert(converter, roles, ranges)
    columns = {name: for_pandas(values) for name, values in columns.items()}
    frame = pd.DataFrame(columns, index=pd.Index(cells.lines, name="line"), copy=False)
    own_names = {name: cells.names[locate(name, cells)] for name in roles}
    doubts = {name: converter.doubts[own] for name, own in own_names.items() if own in converter.doubts}
    return Table(frame, cells.notes + converter.notes, converter.conventions.settled(), units, doubts)


def convert(
    converter: Converter, roles: Mapping[str, Role], ranges: Ranges | None
) -> tuple[dict[str, Any], dict[str, str]]:
    """Under the names given, each column's array and its unit if it has one."""
    cells = converter.cells
    if ranges is not None:
        converter.ranges = {
            cells.names[locate(name, cells)]: ranges[name] for name in roles if name in ranges
        }
    placed = place(roles, cells, converter.reading, converter.conventions.hint)
    converted = {at: converter.array(at, role) for at, role in placed.items()}
    positions = {name: locate(name, cells) for name in roles}
    units = {name: unit for name, at in positions.items() if (unit := converter.units.get(cells.names[at]))}
    return {name: converted[at] for name, at in positions.items()}, units
