"""Read a sheet of an Excel workbook, spelling its cells as text so that it goes the way of a CSV."""

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tensorrail.data.reading.body import tidy
from tensorrail.data.reading.cells import Cells, check_size, has_fractions, spell_value
from tensorrail.data.reading.header import HEAD_ROWS, find_header
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

MOST_CELLS = 100_000_000


def read_workbook(path: Path, reading: Reading, every_row: bool) -> Cells:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_extent(archive)
        with path.open("rb") as file:
            sheet, note = _choose_sheet(CalamineWorkbook.from_filelike(file), reading.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, UnicodeError) as error:
        raise UserError(
            f"it is not a readable workbook ({error}); unzip it, or save it again as xlsx"
        ) from None
    values = sheet.to_python()
    lines = np.arange(len(values)) + (sheet.start or (0, 0))[0] + 1
    head = [[spell_value(value).strip() for value in row] for row in values[:HEAD_ROWS]]
    header = find_header(head, lines[:HEAD_ROWS].tolist(), reading.header_row, every_row)
    body = list(zip(*values[header.body :], strict=True))
    columns = [pa.chunked_array([list(map(spell_value, column))], pa.string()) for column in body]
    points = {at for at, column in enumerate(body) if has_fractions(column)}
    cells = Cells(header.names, columns, lines[header.body :], [note, *header.notes], header.aliases, points)
    tidy(cells, header, np.full(len(cells.lines), every_row))
    return cells


def _check_extent(archive: zipfile.ZipFile) -> None:
    """Calamine holds every cell up to a sheet's far corner, so one stray cell could use up the memory."""
    check_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r"xl/worksheets/\w+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet.read(4096))
        width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1])) if corner else 0
        if corner and width * int(corner[2]) > MOST_CELLS:
            raise UserError(
                f"a sheet reaches to {corner[1].decode()}{int(corner[2])}, over the limit of {MOST_CELLS:,} "
                "cells; delete its unused rows and columns, or save it as CSV"
            )


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, str]:
    """By default the first visible sheet that is not small beside the largest, as a cover or notes are."""
    found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in found]
    shown = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible] or names
    if not names or wanted not in (None, *names):
        raise UserError(f"it has no sheet {wanted or 'of cells'!r}; set `sheet` to one of {names}")
    sheets = [
        book.get_sheet_by_name(name, load_merged_cells=False) for name in ([wanted] if wanted else shown)
    ]
    largest = max(sheet.height * sheet.width for sheet in sheets)
    chosen = next(sheet for sheet in sheets if 2 * sheet.height * sheet.width >= largest)
    others = ", ".join(repr(name) for name in names if name != chosen.name)
    return chosen, f"Read the sheet {chosen.name!r}" + (
        f", not {others}. `sheet` chooses." if others else "."
    )
