"""Write a table as CSV that both programs and spreadsheets read as it was meant."""

from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA = r"(?s)^(\s*[=+\-@].|[\t\r])"
SIGNED_NUMBER = r"^[+-]\d*\.?\d+([eE][+-]?\d+)?$"
EMPTY_ROW = '""'  # A blank line would be skipped.
ROWS_AT_ONCE = 50_000


def write_csv(frame: pd.DataFrame, file: TextIO | Path, header: bool = True) -> None:
    """Write ISO times, the shortest numbers that read back the same, and text that stays text."""
    with (
        file.open("w", encoding="utf-8", newline="") if isinstance(file, Path) else nullcontext(file) as text
    ):
        if header:
            text.write(",".join(_as_text(pa.array(map(str, frame.columns), pa.string())).to_pylist()) + "\n")
        columns = [
            spell(column) if column.dtype.kind in "Mfiu" else _as_text(spell(column))
            for _, column in frame.items()
        ]
        for start in range(0, len(frame), ROWS_AT_ONCE):
            cells = [column[start : start + ROWS_AT_ONCE].fill_null("") for column in columns]
            lines = pc.binary_join_element_wise(*cells, ",").to_pylist()
            text.write("".join([f"{line or EMPTY_ROW}\n" for line in lines]))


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


def _as_text(cells: pa.Array) -> pa.Array:
    """With quotes where CSV needs them. A leading apostrophe stops a spreadsheet from running the cell."""
    runs = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, SIGNED_NUMBER)
    )
    cells = pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, r'[,"\r\n]'), quoted, cells)
