"""Write a table as CSV that both programs and spreadsheets read as it was meant."""

from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA = r"^(\s*[=+\-@].|[\t\r])"
SIGNED_NUMBER = r"^[+-]\d*\.?\d+([eE][+-]?\d+)?$"


def write_csv(frame: pd.DataFrame, file: TextIO | Path) -> None:
    """Write ISO times, the shortest numbers that read back the same, and text that stays text."""
    columns = [
        pd.array(spell(column) if column.dtype.kind in "Mfiu" else _guarded(spell(column)), dtype="str")
        for _, column in frame.items()
    ]
    names = _guarded(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    pd.DataFrame(dict(enumerate(columns))).to_csv(
        file, header=names, index=False, lineterminator="\n", compression=None
    )


def spell(column: pd.Series) -> pa.Array:
    """A column as text, null where it is missing."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return pa.array(column.map(pd.Timestamp.isoformat, na_action="ignore").astype("str"), pa.string())
    cells = pa.array(column if column.dtype.kind in "Mfiu" else column.astype("str"))
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    if column.dtype.kind == "M":
        return pc.replace_substring(cells.cast(_time_type(column)).cast(pa.string()), " ", "T")
    if column.dtype.kind == "f":
        # Arrow would write long whole numbers with an exponent.
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        digits = pc.if_else(whole, cells, None).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.coalesce(digits, pc.if_else(whole, None, cells).cast(pa.string()))
    return cells.cast(pa.string())


def _time_type(times: pd.Series) -> pa.DataType:
    """Dates alone when every time is midnight, and otherwise as fine as the finest time needs."""
    known = times.dropna().to_numpy()
    exact = (unit for unit in ("D", "s", "ms", "us") if (known == known.astype(f"M8[{unit}]")).all())
    unit = next(exact, "ns")
    return pa.date32() if unit == "D" else pa.timestamp(unit)


def _guarded(cells: pa.Array) -> pa.Array:
    """A leading apostrophe stops a spreadsheet from running the cell."""
    runs = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, SIGNED_NUMBER)
    )
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
