"""Refuse a file that holds one table below another, as their rows would be mixed or lost."""

from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.kinds import DATA, kind_of
from tensorrail.errors import UserError

FEWEST_ROWS = 6  # Fewer, above the header, are facts about the table.
FEWEST_PAIRS = 30  # A list of facts has one value in each row, and may be long.
ROWS_TRIED = 100
VALUE = r"^\W*\d|\d\W+\d"  # A quick sign of a number or date.


def check_above(rows: list[list[str]], line: int) -> None:
    """Look for a table in the rows above the header, which is on `line`."""
    for kinds, run in groupby([kind_of(cell) in DATA for cell in row if cell] for row in rows):
        if any(kinds) and len(list(run)) >= (FEWEST_ROWS if len(kinds) > 2 or all(kinds) else FEWEST_PAIRS):
            raise _refusal(line)


def check_below(cells: Cells, rows: np.ndarray, typed: list[int]) -> None:
    """Look among the rows of data for one of names. `typed` are the columns of numbers or times."""
    wordy = rows[1:-1]
    for position in typed:
        wordy = wordy[~np.asarray(pc.match_substring_regex(cells.columns[position].take(wordy), VALUE))]
    for at in np.searchsorted(rows, wordy[:ROWS_TRIED]) if typed else ():
        before, row, after = (cells.row(position) for position in rows[at - 1 : at + 2])
        names = [cell for cell in row if cell]
        if len(set(names)) < max(2, len(names)) or any(kind_of(name) != "word" for name in names):
            continue
        over_data = sum(bool(name) and kind_of(cell) in DATA for name, cell in zip(row, after, strict=True))
        apart = rows[at] > rows[at - 1] + 1 or sum(map(bool, before)) == 1  # By an empty row or a title.
        if over_data + apart > 1 and not _has_categories(cells, rows[at], row):
            raise _refusal(cells.lines[rows[at]])


def _has_categories(cells: Cells, position: int, row: list[str]) -> bool:
    """Whether it shares a word with the rows above, as a row of faulty values would."""
    columns = (column[max(0, position - ROWS_TRIED) : position].to_pylist() for column in cells.columns)
    return any(cell and cell in column for cell, column in zip(row, columns, strict=True))


def _refusal(line: int) -> UserError:
    return UserError(
        f"line {line} is the header of a second table; save each table in a file of its own, "
        f"or set `header_row` to {line} to read the second"
    )
