"""Write a table as CSV that both programs and spreadsheets read as it was meant."""

import csv
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA = r"^(\s*[=+\-@].|[\t\r])"
SIGNED_NUMBER = r"^[+-]\d*\.?\d+([eE][+-]?\d+)?$"
ROWS_AT_ONCE = 100_000


def write_csv(frame: pd.DataFrame, file: TextIO | Path) -> None:
    """Write ISO times, the shortest numbers that read back the same, and text that stays text."""
    if isinstance(file, Path):
        with file.open("w", encoding="utf-8", newline="") as stream:
            return write_csv(frame, stream)
    columns = [_spelled(column) for _, column in frame.items()]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_guarded(pa.array(map(str, frame.columns), pa.string())).to_pylist())
    for start in range(0, len(frame), ROWS_AT_ONCE):
        writer.writerows(
            zip(*(cells.slice(start, ROWS_AT_ONCE).to_pylist() for cells in columns), strict=True)
        )


def iso_times(times: pd.Series) -> pa.Array:
    """Dates alone when every time is midnight, and otherwise as fine as the finest time needs."""
    known = times.dropna().to_numpy()
    unit = next(
        (unit for unit in ("D", "s", "ms", "us") if (known == known.astype(f"M8[{unit}]")).all()), "ns"
    )
    kind = pa.date32() if unit == "D" else pa.timestamp(unit)
    return pc.replace_substring(pa.array(times).cast(kind).cast(pa.string()), " ", "T")


def _spelled(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "M":
        return iso_times(column)
    if column.dtype.kind in "iu":
        return pa.array(column)
    if column.dtype.kind == "f":
        # Arrow writes whole numbers from 1e10 up with an exponent.
        whole = (column % 1 == 0) & (column.abs() < 2**53)
        digits = pa.array(column.where(whole, 0).astype("int64")).cast(pa.string())
        return pc.if_else(pa.array(whole), digits, pa.array(column).cast(pa.string()))
    return _guarded(pa.array(column.astype("str")).cast(pa.string()))


def _guarded(cells: pa.Array) -> pa.Array:
    """A leading apostrophe stops a spreadsheet from running the cell."""
    runs = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, SIGNED_NUMBER)
    )
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
