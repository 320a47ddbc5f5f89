"""Refuse a file that holds one table below another, as their rows would be mixed or lost."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.kinds import DATA, are_years, is_comment, kind_of
from tensorrail.data.reading.separators import MARKS
from tensorrail.errors import UserError

# Above the header, fewer rows than these are facts about the table. Without names it takes the most.
FEWEST_DATED, FEWEST_ROWS, FEWEST_PAIRS = 3, 6, 30
ROWS_TRIED, ROWS_COMPARED = 100, 5
VALUE = r"^\W*\d|\d\W+\d"  # A quick sign of a number or date.


def check_above(rows: list[list[str]], line: int) -> None:
    """Look for a table in the rows above the header, which is on `line`. It may have another separator."""
    filled = ([cell for cell in row if cell] for row in rows)
    split = (re.split(f"[{MARKS}]", row[0]) if len(row) == 1 else row for row in filled)
    patterns = ([] if row and is_comment(row[0]) else list(map(kind_of, row)) for row in split)
    above: list[bool] = []
    for values, run in groupby(patterns, key=lambda kinds: [kind in DATA for kind in kinds]):
        first, *others = run
        named, above = len(above) == len(values) and above[1:] != values[1:], values or above
        if any(values) and not named:
            fewest = FEWEST_PAIRS
        elif any(values) and len(values) > 1 and first[0] == "time":
            fewest = FEWEST_DATED
        elif any(values):
            fewest = FEWEST_ROWS if len(values) > 2 or all(values) else FEWEST_PAIRS
        elif len(values) > 2:
            fewest = FEWEST_PAIRS
        else:
            continue
        if 1 + len(others) >= fewest:
            raise _refusal(line)


def check_below(cells: Cells, rows: np.ndarray, typed: Iterable[int]) -> None:
    """Look among the rows of data for one of names. `typed` are the columns of numbers or times."""
    if len(rows) < 3:
        return
    at_first = {at for at, cell in enumerate(cells.row(rows[0])) if kind_of(cell) in DATA}
    after_gaps = np.flatnonzero(np.diff(rows[:-1]) > 1)[:ROWS_TRIED] + 1
    wordy = (_without_values(cells, rows, columns) for columns in {frozenset(typed), frozenset(at_first)})
    # A title may stand between the gap and the names.
    for at in np.unique(np.concatenate([after_gaps, after_gaps + 1, *wordy])):
        if at + 1 < len(rows) and _is_header(cells, rows, at):
            raise _refusal(cells.lines[rows[at]])


def _without_values(cells: Cells, rows: np.ndarray, columns: frozenset[int]) -> np.ndarray:
    """The places in `rows` of the first with no number or time in any of these columns."""
    wordy = rows[1:] if columns else rows[:0]
    for position in sorted(columns):
        wordy = wordy[~np.asarray(pc.match_substring_regex(cells.columns[position].take(wordy), VALUE))]
        if not len(wordy):
            break
    return np.searchsorted(rows, wordy[:ROWS_TRIED])


def _is_header(cells: Cells, rows: np.ndarray, at: int) -> bool:
    """It takes two signs: a name above a value, a column that changes its kind, or a gap or title before."""
    row = cells.row(rows[at])
    names = [cell for cell in row if cell]
    if len(set(names)) < max(2, len(names)) or not _are_names(names) or _has_categories(cells, rows[at], row):
        return False
    before = [cells.row(position) for position in rows[max(0, at - ROWS_COMPARED) : at]]
    after = [cells.row(position) for position in rows[at + 1 : at + 1 + ROWS_COMPARED]]
    if titled := sum(map(bool, before[-1])) == 1 and len(before) > 1:
        before.pop()
    # Some programs write an empty line after every row.
    apart = titled or rows[at] - rows[at - 1] > np.diff(rows[max(0, at - 2) : at + 2]).min()
    pairs = zip(row, after[0], strict=True)
    over_data = sum(kind_of(name) == "word" and kind_of(cell) in DATA for name, cell in pairs)
    changed = sum(
        {old, new} in ({"number", "word"}, {"time", "word"}, {"number", "time"})
        for old, new in zip(_kinds(before), _kinds(after), strict=True)
    )
    return over_data + changed + apart > 1


def _are_names(cells: list[str]) -> bool:
    others = [cell for cell in cells if kind_of(cell) != "word"]
    return not others or (cells[0] not in others and len(others) > 1 and are_years(others))


def _kinds(rows: list[list[str]]) -> list[str | None]:
    """For each column, the kind that all its cells share."""
    found = ({kind_of(cell) for cell in column} - {"missing"} for column in zip(*rows, strict=True))
    return [kinds.pop() if len(kinds) == 1 else None for kinds in found]


def _has_categories(cells: Cells, position: int, row: list[str]) -> bool:
    """Whether it shares a word with the rows above or just below, as a row of values would."""
    near = slice(max(0, position - ROWS_TRIED), position + 1 + ROWS_COMPARED)
    columns = (column[near].to_pylist() for column in cells.columns)
    return any(cell and column.count(cell) > 1 for cell, column in zip(row, columns, strict=True))


def _refusal(line: int) -> UserError:
    return UserError(
        f"line {line} is the header of a second table; save each table in a file of its own, "
        f"or set `header_row` to {line} to read the second"
    )
