"""A file's cells before they have types, and how messages point at them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.errors import UserError
from tensorrail.phrases import shorten

MOST_BYTES = 2_000_000_000  # Once unpacked. It also keeps a column within Arrow's 32-bit offsets.
MOST_COLUMNS = 20_000


class CellError(UserError):
    """One that can point at a column, and perhaps at a line."""

    def __init__(self, message: str, column: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.column, self.line = column, line


@dataclass
class Cells:
    names: list[str]
    columns: list[pa.ChunkedArray]  # Text, unless the format has types of its own.
    lines: np.ndarray  # Each row's line in the file, from 1.
    notes: list[str]
    aliases: dict[str, str] = field(default_factory=dict)  # Names from further header rows.
    points: set[int] = field(default_factory=set)  # Columns whose numbers we spelled ourselves.
    separator: str | None = None
    settled: dict[str, str] = field(default_factory=dict)  # What columns showed before they had types.

    def row(self, position: int) -> list[str]:
        return [column[position].as_py().strip() for column in self.columns]


@dataclass(frozen=True)
class ColumnCells:
    name: str
    cells: pa.Array  # Null where missing.
    lines: np.ndarray

    def refusal(self, wrong: np.ndarray, problem: str, advice: str) -> UserError:
        """An error about the first of the cells where `wrong` is true."""
        row, others = int(wrong.argmax()), int(wrong.sum()) - 1
        more = f" (and {others:,} more)" if others else ""
        cell, line = quoted(str(self.cells[row].as_py())), int(self.lines[row])
        message = f"column {self.name!r}, line {line}: {cell}{more} {problem}; {advice}"
        return CellError(message, self.name, line)


def check_size(size: int = 0, columns: int = 0) -> None:
    if size > MOST_BYTES:
        raise UserError(
            f"it is over the limit of {MOST_BYTES / 1e9:g} GB, unpacked; keep fewer rows or columns"
        )
    if columns > MOST_COLUMNS:
        raise UserError(f"it has {columns:,} columns and the limit is {MOST_COLUMNS:,}; keep fewer")


def loose_name(name: str) -> str:
    """What a column's name has in common with its other spellings. `Q1_1` is not `Q11`."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def alike(name: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that it may mean: itself if it is there, or else its other spellings."""
    if name.strip() in names:
        return [name.strip()]
    return [other for other in names if loose_name(other) == loose_name(name)]


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Where the whole cell fits the pattern."""
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def sample(cells: pa.Array, size: int = 1000) -> pa.Array:
    """Cells that are not missing, from all over the column."""
    known = cells.drop_null() if cells.null_count else cells
    return known.take(np.linspace(0, len(known) - 1, size).astype(int)) if len(known) > size else known


def spell_value(value: object) -> str:
    """A value of any type as a CSV file would hold it."""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e18
    return f"{value:z.0f}" if whole else str(value)


def has_fractions(values: Iterable[object]) -> bool:
    """Whether `spell_value` writes a decimal point for any of them."""
    return any(isinstance(value, float) and value % 1 > 0 for value in values)


def quoted(text: str) -> str:
    return repr(shorten(text, 60))


def at_lines(lines: Sequence[int] | np.ndarray) -> str:
    shown = ", ".join(str(line) for line in lines[:5])
    return f"line {shown}" if len(lines) == 1 else f"lines {shown}{', …' if len(lines) > 5 else ''}"
