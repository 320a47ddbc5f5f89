"""Read a table file into typed columns."""

import difflib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tensorrail.data.reading.bulk import read_needed
from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.columns import Converter, Role
from tensorrail.data.reading.files import naming, read_cells
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

NAMES_SHOWN = 40


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # Columns of float64, text or naive datetime64; the index is the line in the file.
    notes: list[str]  # Sentences on all that was skipped, dropped, merged or is suspicious.
    reading: Reading  # The settings, with `decimal` and `date_order` filled in where the file showed them.


def read_table(
    path: Path,
    reading: Reading,
    columns: Sequence[str] | None = None,
    text: Sequence[str] = (),
    hint: Reading | None = None,
) -> Table:
    """Read `columns`, or all of them, under the names given. Other columns are not judged.

    Those in `text` stay text whatever they look like. `hint`, the reading of an earlier file, settles
    what this one leaves open.
    """

    def roles(cells: Cells) -> dict[str, Role]:
        kept = {locate(name, cells) for name in text}
        names = cells.names if columns is None else columns
        return {name: "text" if locate(name, cells) in kept else "any" for name in names}

    with naming(path):
        cells = read_needed(path, reading, hint, lambda head: place(roles(head), head, reading))
        return to_table(cells, roles(cells), reading, hint)


def header(path: Path, reading: Reading) -> list[str]:
    """The names of the columns, from the start of the file."""
    with naming(path):
        return read_cells(path, reading, head_only=True).names


def find_column(name: str, names: Sequence[str]) -> str:
    """The one of `names` that is meant, regardless of padding and letter case."""
    if name.strip() in names:
        return name.strip()
    alike = [other for other in names if _loose(other) == _loose(name)]
    if len(alike) == 1:
        return alike[0]
    loose = {_loose(other): other for other in names}
    near = alike or [loose[match] for match in difflib.get_close_matches(_loose(name), loose, 1)]
    suggestion = f" (did you mean {' or '.join(map(repr, near))}?)" if near else ""
    listed = ", ".join(map(repr, names[:NAMES_SHOWN])) + ", …" * (len(names) > NAMES_SHOWN)
    raise UserError(f"there is no column {name!r}{suggestion}; the columns are {listed}")


def locate(name: str, cells: Cells) -> int:
    """The position of a column, which may also be called by its name in a further header row."""
    try:
        return cells.names.index(find_column(name, cells.names))
    except UserError:
        if (meant := cells.aliases.get(name.strip())) not in cells.names:
            raise
        return cells.names.index(meant)


def place(roles: Mapping[str, Role], cells: Cells, reading: Reading) -> dict[int, Role]:
    """The roles by position, with `text_columns` applied."""
    texts = {_loose(name) for name in reading.text_columns}
    placed = {locate(name, cells): role for name, role in roles.items()}
    return {
        at: "verbatim" if role in ("any", "spare", "text") and _loose(cells.names[at]) in texts else role
        for at, role in placed.items()
    }


def to_table(cells: Cells, roles: Mapping[str, Role], reading: Reading, hint: Reading | None = None) -> Table:
    converter = Converter(cells, reading, hint)
    converted = {at: converter.convert(at, role) for at, role in place(roles, cells, reading).items()}
    columns = {name: converted[locate(name, cells)] for name in roles}
    frame = pd.DataFrame(columns, index=pd.Index(cells.lines, name="line"), copy=False)
    return Table(frame, cells.notes + converter.notes, converter.conventions.settled())


def _loose(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
