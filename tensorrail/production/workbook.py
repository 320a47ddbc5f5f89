"""Write a table as xlsx. Each cell is given its type, so that no text becomes a formula, link or number."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.reading.writing import spell
from tensorrail.errors import UserError

MOST_ROWS, MOST_CHARACTERS = 2**20 - 1, 2**15 - 1  # Excel's limits, under a row of names.
FIRST_DATE = "1900-03-01"  # Excel has no dates before 1900, and counts a 29th of February in that year.
ELSE = "write .csv or .parquet"


def write_workbook(frames: Iterable[pd.DataFrame], path: Path) -> None:
    import xlsxwriter

    table = _joined(frames)
    with tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet("predictions")
        writers, cells = [], []
        for at, (name, column) in enumerate(table.items()):
            writer, style, values = _typed(column)
            sheet.set_column(at, at, max(len(str(name)), len(style or ""), 10) + 2)
            _write_text(sheet, 0, at, str(name), None)
            writers.append((writer, book.add_format({"num_format": style}) if style else None))
            cells.append(values)
        sheet.freeze_panes(1, 0)
        for row, record in enumerate(zip(*cells, strict=True), 1):
            for at, (value, (writer, style)) in enumerate(zip(record, writers, strict=True)):
                if not pd.isna(value):
                    writer(sheet, row, at, value, style)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise UserError(f"the workbook was not written: {error}") from error


def _joined(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Cells are slow to write, so the rows are counted first."""
    held = []
    for frame in frames:
        held.append(frame)
        if sum(map(len, held)) > MOST_ROWS:
            raise UserError(f"a sheet holds at most {MOST_ROWS:,} rows, and there are more; {ELSE}")
    return pd.concat(held)


def _typed(column: pd.Series) -> tuple[Any, str | None, pd.Series]:
    """How to write the column's cells, their number format, and the cells."""
    from xlsxwriter.worksheet import Worksheet

    if column.dtype.kind in "fiu" and not np.isinf(column).any():
        return Worksheet.write_number, None, column
    if pd.api.types.is_datetime64_dtype(column) and not (column < FIRST_DATE).any():
        daily = column.dt.normalize().equals(column)
        return Worksheet.write_datetime, "yyyy-mm-dd" + " hh:mm:ss" * (not daily), column
    text = pd.Series(pd.array(spell(column), dtype="str"))
    if text.str.len().max() > MOST_CHARACTERS:
        raise UserError(f"{column.name!r} has more than a cell's {MOST_CHARACTERS:,} characters; {ELSE}")
    return _write_text, "@", text


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this in as markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
