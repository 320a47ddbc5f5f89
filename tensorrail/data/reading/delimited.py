"""Read CSV and its kin: Python studies the first lines, and Arrow parses the rest."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tensorrail.data.reading.body import tidy
from tensorrail.data.reading.cells import Cells, at_lines, check_size, counted
from tensorrail.data.reading.footers import starts_like_data
from tensorrail.data.reading.header import HEAD_ROWS, find_header
from tensorrail.data.reading.separators import NAMES, find_separator, resplit_names, split_rows
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

HEAD_BYTES = 1 << 20
BLOCK_BYTES = 1 << 22  # Also the longest row that is sure to be read.
ENCODING_ADVICE = "set `encoding` to the one it was saved in, such as cp1252, gbk, shift_jis or utf-16"


def read_delimited(path: Path, reading: Reading, packed: bool, head_only: bool, every_row: bool) -> Cells:
    data = _utf8(path, reading.encoding, packed, head_only)
    separator = find_separator(_head(data))
    data = _without_padding(data, separator)
    head = _head(data)
    rows, starts = split_rows(head, separator)
    header = find_header(rows, starts, reading.header_row, every_row)
    if len(header.names) < 2 and (note := resplit_names(rows, header.body, header.shape.width)):
        header = find_header(rows, starts, reading.header_row, every_row)
        header.notes.append(note)
    if head_only:
        data = bytearray("".join(head[: starts[-1] - 1] if len(starts) > header.body + 20 else head).encode())
    skipped = starts[header.body] - 1
    offset = sum(len(line.encode()) for line in head[:skipped])
    width = Counter(len(row) for row in rows[header.body :] if row).most_common(1)[0][0]
    table, ragged = _parse(pa.py_buffer(data).slice(offset), separator, width)
    lines = skipped + _row_lines(data, offset, separator, len(table) + len(ragged), skipped)
    columns, lengths = _merge(table, ragged, separator)
    cells = Cells(header.names, columns, lines, header.notes, header.aliases, separator=separator)
    cells.notes.insert(0, f"Read as text, with {NAMES[separator]} between cells.")
    last_row = cells.row(-1)
    tidy(cells, header, ~np.isin(lines, _blank_lines(data)) if every_row else np.zeros(len(lines), bool))
    if not head_only:
        _check_last_row(cells, last_row, lines, lengths)
        _check_short_rows(
            cells, lengths if len(lines) == len(cells.lines) else lengths[np.isin(lines, cells.lines)]
        )
    return cells


def _utf8(path: Path, encoding: str, packed: bool, head_only: bool) -> bytearray:
    """The text as UTF-8 with plain line ends, one of them last."""
    check_size(path.stat().st_size)
    data = bytearray()
    try:
        with (gzip.open if packed else open)(path, "rt", encoding=encoding) as file:
            while not (head_only and data) and (text := file.read(HEAD_BYTES)):
                data += (text if data else text.lstrip("\ufeff")).encode()
                check_size(len(data))
    except LookupError:
        raise UserError(f"there is no text encoding {encoding!r}; {ENCODING_ADVICE}") from None
    except UnicodeError:
        raise UserError(f"it is not {encoding.upper()} text; {ENCODING_ADVICE}") from None
    if 0 in data[:16]:
        raise UserError(f"it is not {encoding.upper()} text; {ENCODING_ADVICE}")
    if re.match(rb"\s*(<!doctype|<html|<\?xml|<table|[\[{]\s*[\[{]|\{\s*\")", data, re.IGNORECASE):
        raise UserError("it holds HTML, XML or JSON; save the table as CSV, xlsx or Parquet")
    if data.endswith((b"\x1a", b"\x1a\n")):  # The end-of-file mark of DOS.
        del data[data.rindex(b"\x1a") :]
    while data.endswith(b"\n\n"):
        del data[-1]
    if not data.endswith(b"\n"):
        data += b"\n"
    return data


def _head(data: bytes | bytearray) -> list[str]:
    end = data.rfind(b"\n", 0, HEAD_BYTES) + 1
    if not end:
        raise UserError("its first line is over the limit of 1 MB; check that it is a table")
    return list(islice(io.StringIO(data[:end].decode()), HEAD_ROWS))


def _without_padding(data: bytearray, separator: str) -> bytearray:
    """Arrow takes each space as a separator, and a quote after a space as text."""
    if separator == " ":
        return bytearray(re.sub(rb"(?m)^ +| +$|( ) +", rb"\1", data))
    padded = re.escape(separator.encode()) + rb' +(?="[^"])'
    first = re.search(padded, data[:HEAD_BYTES])
    if first and data.count(b'"', 0, first.start()) % 2 == 0:
        return bytearray(re.sub(padded, separator.encode(), data))
    return data


def _parse(body: pa.Buffer, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the usual width, and the text of the others by their position."""
    ragged: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(body),
            # Arrow numbers the rows that it sets aside only on one thread.
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            pa.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        raise UserError("a row runs on for megabytes; look for a quote that is never closed") from None
    return table, ragged


def _row_lines(data: bytearray, offset: int, separator: str, rows: int, skipped: int) -> np.ndarray:
    """The line of the body on which each row starts.

    Where cells span lines the quotes are checked strictly, as one left open would swallow rows.
    """
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :].decode()
    # A quote that is still open at the end takes in the line end.
    ends_open = "\n" in "".join(next(csv.reader([last_line], delimiter=separator)))
    if data.find(b'"', offset) < 0 or (data.count(b"\n", offset) == rows and not ends_open):
        return np.arange(1, rows + 1)
    body = io.BytesIO(memoryview(data)[offset:])
    reader = csv.reader(codecs.iterdecode(body, "utf-8"), delimiter=separator, strict=True)
    ends = [0]
    try:
        for _ in reader:
            ends.append(reader.line_num)
    except csv.Error:
        line = skipped + ends[-1] + 1
        cause = ", so the file may be cut off" if ends_open and line == data.count(b"\n") else ""
        raise UserError(
            f"line {line} has a quote that is not closed properly{cause}; close or remove it"
        ) from None
    return np.array(ends[:-1]) + 1


def _blank_lines(data: bytearray) -> list[int]:
    """Arrow reads these as it reads a row of separators alone."""
    return [number for number, line in enumerate(io.BytesIO(data), 1) if not line.strip(b" \n")]


def _merge(
    table: pa.Table, ragged: dict[int, str], separator: str
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """All rows in their order, padded to one width, and how many cells each had."""
    width = table.num_columns
    lengths = np.full(len(table) + len(ragged), width, np.int32)
    if not ragged:
        return table.columns, lengths
    rows = list(csv.reader(ragged.values(), delimiter=separator))
    lengths[list(ragged)] = [len(row) for row in rows]
    check_size(columns=lengths.max(), size=4 * int(lengths.max()) * len(lengths))
    order = np.argsort(np.isin(np.arange(len(lengths)), list(ragged)), kind="stable").argsort()
    in_order = min(ragged) == len(table)
    columns = []
    for position in range(lengths.max()):
        usual = table.column(position).chunks if position < width else [pa.repeat("", len(table))]
        others = pa.array([row[position] if position < len(row) else "" for row in rows], pa.string())
        column = pa.chunked_array([*usual, others])
        columns.append(column if in_order else column.take(order))
    return columns, lengths


def _check_last_row(cells: Cells, row: list[str], lines: np.ndarray, lengths: np.ndarray) -> None:
    """Refuse a last line that stops short, unless it is a footer or other rows are as short."""
    if lengths[-1] >= len(cells.names) or not any(row):
        return
    if cells.lines[-1] == lines[-1]:
        cut_off = not (lengths[np.isin(lines, cells.lines[:-1])] <= lengths[-1]).any()
    else:
        cut_off = cells.lines[-1] == lines[-2] and starts_like_data(row, cells)
    if cut_off:
        raise UserError(
            f"the last line, {lines[-1]}, has {lengths[-1]} of {len(cells.names)} cells, so the file may be "
            "cut off; copy or export it again, or remove that line"
        )


def _check_short_rows(cells: Cells, lengths: np.ndarray) -> None:
    """Some programs leave out the empty cells that end a row. A lone short row is more likely damage."""
    short = np.flatnonzero(lengths < len(cells.names))
    if len(short) == 1 and lengths[short[0]] > 1:
        raise UserError(
            f"line {cells.lines[short[0]]} has {lengths[short[0]]} cells where the other rows have "
            f"{len(cells.names)}; complete or remove it"
        )
    if len(short):
        where = f"{counted(len(short), 'row')} ({at_lines(cells.lines[short])})"
        cells.notes.append(f"Took the last cells as missing in {where} shorter than the header.")
