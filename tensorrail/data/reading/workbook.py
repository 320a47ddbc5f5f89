"""Read a sheet of an Excel workbook, spelling its cells as text so that it goes the way of a CSV."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
STATED_CORNER = rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"'
FILLED_CELL = rb'<c\b[^>]*? r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>(?!</c>)'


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
    values = _values(sheet)
    lines = np.arange(len(values)) + 1
    head = [[spell_value(value).strip() for value in row] for row in values[:HEAD_ROWS]]
    header = find_header(head, lines[:HEAD_ROWS].tolist(), reading.header_row, every_row)
    body = list(zip(*values[header.body :], strict=True))
    columns = [pa.chunked_array([list(map(spell_value, column))], pa.string()) for column in body]
    points = {at for at, column in enumerate(body) if has_fractions(column)}
    cells = Cells(header.names, columns, lines[header.body :], [note, *header.notes], header.aliases, points)
    tidy(cells, header, np.full(len(cells.lines), every_row))
    return cells


def _check_extent(archive: zipfile.ZipFile) -> None:
    """Calamine holds every cell up to a sheet's last value, so one stray value could use up the memory."""
    check_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r"xl/worksheets/\w+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            start = sheet.read(4096)
            # The stated corner also counts cells that have only formatting.
            if _far_corner(STATED_CORNER, start) and (
                corner := _far_corner(FILLED_CELL, start + sheet.read())
            ):
                raise UserError(
                    f"a sheet reaches to {corner}, over the limit of {MOST_CELLS:,} "
                    "cells; delete its unused rows and columns, or save it as CSV"
                )


def _far_corner(pattern: bytes, xml: bytes) -> str | None:
    """The corner of the cells that the pattern finds, if they span more than the limit."""
    letters, row = b"", 0
    for cell in re.finditer(pattern, xml):
        letters, row = max(letters, cell[1], key=lambda name: (len(name), name)), max(row, int(cell[2]))
    width = sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))
    return f"{letters.decode()}{row}" if width * row > MOST_CELLS else None


def _values(sheet: CalamineSheet) -> list[Sequence[object]]:
    """The rows, from the top of the sheet.

    A date far out of range makes Calamine panic: it writes to standard error and raises no Exception.
    """
    rows: list[Sequence[object]] = []
    try:
        with _without_stderr():
            rows.extend(sheet.iter_rows() if sheet.start else [])
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise UserError(
            f"row {len(rows) + 1} of the sheet {sheet.name!r} has a date out of range; mend or clear it"
        ) from None
    return rows


@contextmanager
def _without_stderr() -> Iterator[None]:
    with os.fdopen(os.dup(2), "wb") as stderr, Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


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
