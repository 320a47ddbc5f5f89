"""Take the cells of rows that came as JSON, as those of a frame are taken, but without pandas' delay."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from tensorrail.data.reading.body import unique_names
from tensorrail.data.reading.cells import CellError, Cells, check_size, has_fractions
from tensorrail.data.reading.frames import spelled
from tensorrail.data.reading.header import clean_name
from tensorrail.data.reading.table import found_columns
from tensorrail.errors import UserError

MOST_CELLS = 10_000_000
EXACT = 2**53  # A float would round a longer ID.
Row = Mapping[str, Any]


def row_cells(rows: Sequence[Row], used: Iterable[str], may_lack: bool = False) -> Cells:
    """Each of the `used` columns that one row has, all must have, unless rows `may_lack` some."""
    keys, notes = list(dict.fromkeys(chain.from_iterable(rows))), list[str]()
    if not keys:
        raise UserError("the request has no rows of data")
    check_size(columns=len(keys))
    if len(keys) * len(rows) > MOST_CELLS:
        raise UserError(f"the request has over {MOST_CELLS:,} cells; send fewer rows or columns")
    values = [[row.get(key) for row in rows] for key in keys]
    types = [set(map(type, column)) for column in values]
    names = unique_names([clean_name(key) for key in keys], notes)
    uneven = not may_lack and any(len(row) < len(keys) for row in rows)
    if uneven or any(kinds & {list, dict} for kinds in types):
        for name in found_columns(used, names).values():
            _check(rows, keys[names.index(name)], may_lack)
    columns = [_as_arrow(*each) for each in zip(values, types, strict=True)]
    points = {at for at, kinds in enumerate(types) if str in kinds and has_fractions(values[at])}
    return Cells(names, columns, np.arange(1, len(rows) + 1), notes, points=points)


def _check(rows: Sequence[Row], key: str, may_lack: bool) -> None:
    for line, row in enumerate(rows, 1):
        if key not in row and not may_lack:
            raise CellError(f"column {key!r}, line {line}: it is left out; give a value, or null", key, line)
        if isinstance(row.get(key), list | dict):
            raise CellError(f"column {key!r}, line {line}: found a list or object; give one value", key, line)


def _as_arrow(values: list[Any], types: set[type]) -> pa.ChunkedArray:
    if types == {str}:
        return pa.chunked_array([pa.array(values, pa.string())])
    numbers = types <= {int, float, type(None)}
    if numbers and not any(type(value) is int and abs(value) > EXACT for value in values):
        return pa.chunked_array([pa.array(values, pa.float64(), from_pandas=True)])
    return spelled(values)
