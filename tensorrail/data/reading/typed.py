"""Read new cases for a model, a piece at a time, each column with the type that it had in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tensorrail.data.reading.cells import CellError, Cells, ColumnCells
from tensorrail.data.reading.columns import Converter, Role, for_pandas
from tensorrail.data.reading.files import Source, naming, read_pieces
from tensorrail.data.reading.kinds import kind_of
from tensorrail.data.reading.table import convert, found_columns, locate
from tensorrail.data.reading.writing import spell
from tensorrail.data.schema import Column, ranges_of
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

ROLES: dict[str, Role] = {"number": "number", "time": "any"}


@dataclass(frozen=True)
class Piece:
    """Some rows of a table. It holds arrays, as a frame takes longer to make than one row does to answer."""

    columns: dict[str, Any]  # float64, datetime64 or Arrow text.
    lines: np.ndarray
    notes: list[str]
    units: dict[str, str]
    done: float  # The share of the source that is read with it.

    def frame(self, names: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame(
            {name: for_pandas(self.columns[name]) for name in names}, pd.Index(self.lines, name="line")
        )


def typed_pieces(
    source: Source,
    needed: Sequence[Column],
    optional: Sequence[Column],
    reading: Reading,
    hint: Reading | None = None,
    mend: bool = False,
) -> Iterator[Piece]:
    """Every row. What one piece shows of the file's formats and units must hold for the next.

    With `mend`, a slip of spelling takes that of the other rows, as in training. A key is never changed.
    """
    text: Role = "text" if mend else "label"
    formats: dict[str, str] = {}
    units: dict[str, str] = {}
    columns: list[Column] | None = None
    with naming(source):
        for cells, done in read_pieces(source, reading):
            if columns is None:
                columns = _present(needed, optional, cells.names)
            converter = Converter(cells, reading, hint)
            for column in (column for column in columns if column.type == "time"):
                converter.clocks[cells.names[locate(column.name, cells)]] = column.unit or ""
            roles: dict[str, Role] = {}
            for column in columns:  # A key that a feature step takes has the type that the step expects.
                roles.setdefault(column.name, "key" if column.role == "key" else ROLES.get(column.type, text))
            values, shown = convert(converter, roles, ranges_of(columns))
            _same_formats(formats, converter.conventions.found, cells)
            for column in columns:
                if column.type == "number" and (unit := shown.get(column.name)):
                    _same_unit(column.name, units.setdefault(column.name, unit), unit, cells)
                if column.type == "time":
                    values[column.name] = require_times(column.name, values[column.name], cells.lines)
            notes = [*cells.notes, *converter.notes, *_other_formats(formats, hint)]
            yield Piece(values, cells.lines, notes, shown, done)
            hint = (hint or Reading()).model_copy(update=formats) if formats else hint


def _present(needed: Sequence[Column], optional: Sequence[Column], names: list[str]) -> list[Column]:
    """A file's `CustomerID` may stand for a model's `Customer Id`, but not where the model has both."""
    wanted = {column.name for column in (*needed, *optional)}
    found = found_columns(wanted, names)
    taken = {name for name, own in found.items() if own != name and own in wanted}
    if lacking := [column.name for column in needed if column.name in taken]:
        raise UserError(f"there is no column {lacking[0]!r}; {found[lacking[0]]!r} is another of the model's")
    return [*needed, *(column for column in optional if column.name in found.keys() - taken)]


def typed_frame(
    source: Source, needed: Sequence[Column], optional: Sequence[Column], reading: Reading
) -> pd.DataFrame:
    """All of it at once, by line, with its slips of spelling mended."""
    pieces = typed_pieces(source, needed, optional, reading, mend=True)
    return pd.concat(piece.frame(list(piece.columns)) for piece in pieces)


def require_times(name: str, values: np.ndarray | pa.Array, lines: np.ndarray) -> np.ndarray:
    """A column with no value does not show that it is one of times. Any other is refused."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        return values
    if (known := ~pd.isna(values := for_pandas(values))).any():
        text = spell(pd.Series(values))
        odd = known & np.array([kind_of(cell or "") != "time" for cell in text.to_pylist()])
        column = ColumnCells(name, text, lines)
        raise column.refusal(odd if odd.any() else known, "is not a date", "the column should hold dates")
    return np.full(len(values), "NaT", "M8[us]")


def _same_formats(formats: dict[str, str], found: dict[str, str], cells: Cells) -> None:
    for setting, value in found.items():
        if formats.setdefault(setting, value) != value:
            raise UserError(
                f"the lines before {cells.lines[0]} were read with the `{setting}` {formats[setting]}, and "
                f"later ones need {value}; set `{setting}`"
            )


def _other_formats(formats: dict[str, str], hint: Reading | None) -> Iterator[str]:
    """One faulty cell can decide how the other rows are read, so this is never passed over."""
    for setting, value in formats.items():
        if (trained := getattr(hint, setting, None)) not in (None, value):
            yield f"Read with the `{setting}` {value}, which its cells show. Training had {trained}."


def _same_unit(name: str, earlier: str, unit: str, cells: Cells) -> None:
    if unit != earlier:
        problem = f"is in {earlier} before line {cells.lines[0]}, and in {unit} after it"
        raise CellError(f"column {name!r} {problem}; give it one unit", name)
