"""A short cut for large, regular files: Arrow converts the wanted columns as it parses them.

The first rows are read the careful way. The short cut must agree with them, and any surprise further
down sends the whole file the careful way, so it changes speed and memory but not the result.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tensorrail.data.reading.cells import Cells, check_size, matches
from tensorrail.data.reading.columns import Converter, Role
from tensorrail.data.reading.files import Source, is_plain_text, read_cells
from tensorrail.data.reading.footers import TOTAL
from tensorrail.data.reading.missing import MISSING_IN_NUMBERS
from tensorrail.data.reading.numbers import plain_numbers
from tensorrail.data.reading.times import ISO, iso_times
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

LARGE_BYTES = 8_000_000
Needs = Callable[[Cells], Mapping[int, Role]]


def read_needed(
    source: Source, reading: Reading, hint: Reading | None, needs: Needs, every_row: bool = False
) -> Cells:
    """Cells in which the columns that `needs` gives are whole. Others may hold only their first rows."""
    if isinstance(source, Path) and _is_large_utf8(source, reading):
        with suppress(UserError, pa.ArrowInvalid):
            head = read_cells(source, reading, head_only=True, every_row=every_row)
            # The first column gives away rows that are not data.
            if cells := _read_regular(source, Converter(head, reading, hint), {0: "spare", **needs(head)}):
                return cells
    return read_cells(source, reading, every_row=every_row)


def _is_large_utf8(path: Path, reading: Reading) -> bool:
    check_size(size := path.stat().st_size)
    return (
        size >= LARGE_BYTES and reading.encoding.lower().startswith(("utf-8", "utf8")) and is_plain_text(path)
    )


def _read_regular(path: Path, converter: Converter, roles: Mapping[int, Role]) -> Cells | None:
    head, skipped = converter.cells, int(converter.cells.lines[0]) - 1
    comma = converter.conventions.has_decimal_commas()
    types = {str(at): _type(converter, at, role, comma) for at, role in roles.items()}
    with pa.OSFile(str(path)) as file:
        table = pa.csv.read_csv(
            file,
            pa.csv.ReadOptions(skip_rows=skipped, column_names=list(map(str, range(len(head.names))))),
            pa.csv.ParseOptions(delimiter=head.separator),
            pa.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=list(MISSING_IN_NUMBERS),
                decimal_point="," if comma else ".",
            ),
        )
    columns, rows = dict(zip(roles, table.columns, strict=True)), len(table)
    del table  # So that each column's pieces are freed as soon as they are joined.
    for at in columns:
        columns[at] = pa.chunked_array([columns[at].combine_chunks()])
    pa.default_memory_pool().release_unused()
    if not (_all_data(columns) and _count_lines(path) == skipped + rows):
        return None
    for at, column in columns.items():
        if column.type == pa.string() and not column[: len(head.lines)].equals(head.columns[at]):
            return None
    return replace(
        head,
        columns=[columns.get(at, column) for at, column in enumerate(head.columns)],
        lines=np.arange(skipped + 1, skipped + 1 + rows),
        settled=converter.conventions.found,
    )


def _type(converter: Converter, position: int, role: Role, comma: bool) -> pa.DataType:
    """Numbers or times if Arrow would read the first rows as the careful way does, and otherwise text."""
    try:
        careful = converter.convert(position, role)
    except UserError:  # Rows further down may settle the doubt.
        return pa.string()
    known = [cell for cell in converter.cells.columns[position].to_pylist() if cell not in MISSING_IN_NUMBERS]
    listed_times = careful.dtype.kind == "M" and set(converter.reading.missing) - {"0"}
    if not known or listed_times or careful.dtype.kind not in "fM":
        return pa.string()
    if careful.dtype.kind == "M" and iso_times(pa.array(known)) is not None:
        return ISO
    swap = str.maketrans(",.", ".,") if comma else {}
    if (numbers := plain_numbers(pa.array([cell.translate(swap) for cell in known]))) is None:
        return pa.string()
    same = (
        np.isin(careful[~np.isnan(careful)], numbers).all()
        if careful.dtype.kind == "f"
        else not (numbers % 1).any()
    )
    return pa.float64() if same else pa.string()


def _all_data(columns: Mapping[int, pa.ChunkedArray]) -> bool:
    """Empty rows, comments and totals all show in the first column, and repeated headers fail to convert."""
    first = columns[0]
    if first.type != pa.string():
        return not first.null_count
    # A footnote has no number or time.
    typed = any(column.type != pa.string() and column[-1].is_valid for column in columns.values())
    return typed and not matches(first, rf"\s*(#.*|{TOTAL})?\s*").any()


def _count_lines(path: Path) -> int:
    """Up to the last that is not blank. With fewer rows than lines, a row's line would be unknown."""
    count, trailing = 1, 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            tail = block[-100:]
            trailing = tail.count(b"\n", len(tail.rstrip()))
    return count - trailing
