"""Take the cells of a pandas frame, whose numbers and times need no parsing."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.body import unique_names
from tensorrail.data.reading.cells import Cells, has_fractions, spell_value
from tensorrail.data.reading.header import clean_name
from tensorrail.errors import UserError


def frame_cells(frame: pd.DataFrame, head_only: bool, whole_index: bool = False) -> Cells:
    """The columns, and after them the levels of the index that have a name or hold times."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    found = [(_name(name), column) for name, column in frame.items()] + [
        (_name(level.name), pd.Series(level))
        for level in levels
        if whole_index or level.name is not None or isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
    ]
    notes = [f"Left out {name!r}, which holds lists or bytes." for name, column in found if _nested(column)]
    flat = [(name, column.iloc[:1] if head_only else column) for name, column in found if not _nested(column)]
    if not (len(frame) and flat):
        raise UserError("it has no rows of data; check the export")
    names, columns = zip(*flat, strict=True)
    return Cells(
        unique_names(list(names), notes),
        [_plain(_as_arrow(column)) for column in columns],
        np.arange(1, len(columns[0]) + 1),
        notes,
        points={at for at, column in enumerate(columns) if column.dtype == object and has_fractions(column)},
    )


def _name(label: Hashable) -> str:
    parts = label if isinstance(label, tuple) else [label]
    return clean_name(" ".join(str(part) for part in parts if part is not None))


def _nested(column: pd.Series) -> bool:
    first = column.dropna().iloc[:1]
    return any(isinstance(value, bytes) or pd.api.types.is_list_like(value) for value in first)


def _as_arrow(column: pd.Series) -> pa.ChunkedArray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if pd.api.types.infer_dtype(column) == "period":
        column = pd.Series(pd.PeriodIndex(column).to_timestamp())
    if not pd.api.types.infer_dtype(column).startswith(("mixed", "interval")):
        with suppress(pa.ArrowException, OverflowError):
            return pa.table({"cells": pa.array(column)})["cells"]
    return spelled(column)


def spelled(values: Iterable[Any]) -> pa.ChunkedArray:
    """Values of mixed types as a CSV file would hold them."""
    return pa.chunked_array([["" if pd.isna(value) is True else spell_value(value) for value in values]])


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats and times stay as they are; the rest becomes text, which keeps long whole numbers exact."""
    column.validate(full=True)
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        # Through text, a 32-bit 0.1 stays 0.1.
        return column if column.type == pa.float64() else column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us", getattr(column.type, "tz", None)), safe=False)
    text = column.cast(pa.string())
    return (pc.utf8_capitalize(text) if pa.types.is_boolean(column.type) else text).fill_null("")
