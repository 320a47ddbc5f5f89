"""Read new cases for a model, a piece at a time, each column with the type that it had in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.reading.cells import CellError, Cells, ColumnCells
from tensorrail.data.reading.columns import Converter, Role, for_pandas
from tensorrail.data.reading.files import Source, naming, read_pieces
from tensorrail.data.reading.kinds import kind_of
from tensorrail.data.reading.table import convert, found_columns
from tensorrail.data.reading.writing import spell
from tensorrail.data.schema import Column
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

ROLES: dict[str, Role] = {"number": "number", "category": "text", "text": "text", "time": "any"}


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
) -> Iterator[Piece]:
    """Every row. What one piece shows of the file's formats and units must hold for the next."""
    formats: dict[str, str] = {}
    units: dict[str, str] = {}
    columns: list[Column] | None = None
    with naming(source):
        for cells, done in read_pieces(source, reading):
            if columns is None:
                found = found_columns((column.name for column in optional), cells.names)
                columns = [*needed, *(column for column in optional if column.name in found)]
            converter = Converter(cells, reading, hint)
            values, shown = convert(converter, {column.name: ROLES[column.type] for column in columns})
            _same_formats(formats, converter.conventions.found, cells)
            for column in columns:
                if column.type == "number" and (unit := shown.get(column.name)):
                    _same_unit(column.name, units.setdefault(column.name, unit), unit, cells)
                if column.type == "time" and not _are_times(values[column.name]):
                    values[column.name] = _no_times(column.name, for_pandas(values[column.name]), cells)
            yield Piece(values, cells.lines, cells.notes + converter.notes, shown, done)
            hint = (hint or Reading()).model_copy(update=formats) if formats else hint


def _are_times(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind == "M"


def _no_times(name: str, values: Any, cells: Cells) -> np.ndarray:
    """A column with no value does not show that it is one of times. Any other is refused."""
    if (known := ~pd.isna(values)).any():
        text = spell(pd.Series(values))
        odd = known & np.array([kind_of(cell or "") != "time" for cell in text.to_pylist()])
        column = ColumnCells(name, text, cells.lines)
        raise column.refusal(odd if odd.any() else known, "is not a date", "the column should hold dates")
    return np.full(len(values), "NaT", "M8[us]")


def _same_formats(formats: dict[str, str], found: dict[str, str], cells: Cells) -> None:
    for setting, value in found.items():
        if formats.setdefault(setting, value) != value:
            raise UserError(
                f"the lines before {cells.lines[0]} were read with the `{setting}` {formats[setting]}, and "
                f"later ones need {value}; set `{setting}`"
            )


def _same_unit(name: str, earlier: str, unit: str, cells: Cells) -> None:
    if unit != earlier:
        problem = f"is in {earlier} before line {cells.lines[0]}, and in {unit} after it"
        raise CellError(f"column {name!r} {problem}; give it one unit", name)
