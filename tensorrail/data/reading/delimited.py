"""Read CSV and its kin: Python studies the first lines, and Arrow parses the rest."""

import codecs
import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tensorrail.data.reading.body import tidy
from tensorrail.data.reading.cells import Cells, at_lines, check_size
from tensorrail.data.reading.footers import starts_like_data
from tensorrail.data.reading.header import HEAD_ROWS, Header, find_header
from tensorrail.data.reading.separators import NAMES, find_separator, resplit_names, split_rows
from tensorrail.errors import UserError
from tensorrail.phrases import counted
from tensorrail.settings.reading import Reading

HEAD_BYTES = 1 << 20
BLOCK_BYTES = 1 << 22  # Also the longest row that is sure to be read.
ENCODING_ADVICE = "set `encoding` to the one it was saved in, such as cp1252, gbk, shift_jis or utf-16"


@dataclass(frozen=True)
class Body:
    """What a file's first lines say about the rows below them."""

    separator: str
    header: Header
    width: int  # The usual number of cells in a row.
    skipped: int  # The lines above it.
    every_row: bool


def read_delimited(path: Path, reading: Reading, packed: bool, head_only: bool, every_row: bool) -> Cells:
    check_size(path.stat().st_size)
    data = bytearray()
    with path.open("rb") as file:
        for block in utf8_blocks(file, reading.encoding, packed):
            data += block
            check_size(len(data))
            if head_only:
                break
    data, offset, body = find_body(ended(data), reading, every_row, head_only)
    cells, short = read_body(data, offset, body, whole=not head_only)
    if not head_only:
        check_short_rows(cells, short)
    return cells


def utf8_blocks(file: BinaryIO, encoding: str, packed: bool) -> Iterator[bytes]:
    """The text as UTF-8 with plain line ends."""
    try:
        with io.TextIOWrapper(gzip.GzipFile(fileobj=file) if packed else file, encoding) as text:
            block = text.read(HEAD_BYTES).lstrip("\ufeff").encode()
            if 0 in block[:16]:
                raise UnicodeError
            if re.match(rb"\s*(<!doctype|<html|<\?xml|<table|[\[{]\s*[\[{]|\{\s*\")", block, re.IGNORECASE):
                raise UserError("it holds HTML, XML or JSON; save the table as CSV, xlsx or Parquet")
            while block:
                yield block
                block = text.read(HEAD_BYTES).encode()
    except LookupError:
        raise UserError(f"there is no text encoding {encoding!r}; {ENCODING_ADVICE}") from None
    except UnicodeError:
        raise UserError(f"it is not {encoding.upper()} text; {ENCODING_ADVICE}") from None


def ended(data: bytearray) -> bytearray:
    """The end of a file's text, with one line end last."""
    if data.endswith((b"\x1a", b"\x1a\n")):  # The end-of-file mark of DOS.
        del data[data.rindex(b"\x1a") :]
    while data.endswith(b"\n\n"):
        del data[-1]
    if not data.endswith(b"\n"):
        data += b"\n"
    return data


def find_body(
    data: bytearray, reading: Reading, every_row: bool, head_only: bool = False
) -> tuple[bytearray, int, Body]:
    """The text without its padding, and the offset in it of the first row of data."""
    separator = find_separator(head_lines(data))
    data = without_padding(data, separator)
    head = head_lines(data)
    rows, starts = split_rows(head, separator)
    header = _find_names(head, rows, starts, separator, reading.header_row, every_row)
    if head_only:
        data = bytearray("".join(head[: starts[-1] - 1] if len(starts) > header.body + 20 else head).encode())
    skipped = starts[header.body] - 1
    offset = sum(len(line.encode()) for line in head[:skipped])
    width = Counter(len(row) for row in rows[header.body :] if row).most_common(1)[0][0]
    return data, offset, Body(separator, header, width, skipped, every_row)


def _find_names(
    head: list[str],
    rows: list[list[str]],
    lines: list[int],
    separator: str,
    header_row: int | None,
    every_row: bool,
) -> Header:
    """The header, which may have another separator than the rows and so seem to have too few names."""
    header = find_header(rows, lines, header_row, every_row)
    width = header.shape.width
    width -= not any(any(row[width - 1 :]) for row in rows[header.body :])  # A separator may end each row.
    at = max((at for at, row in enumerate(rows[: header.body]) if any(row)), default=0)
    if (
        header_row == 0
        or width < 2
        or len(header.names) >= width
        or len(list(filter(None, rows[at]))) >= width
    ):
        return header
    if note := resplit_names(rows[at], head[lines[at] - 1], lines[at], separator, width, bool(header_row)):
        header = find_header(rows, lines, header_row, every_row)
        header.notes.append(note)
    return header


def read_body(
    data: bytearray, offset: int, body: Body, whole: bool = True, last: bool = True
) -> tuple[Cells, dict[int, int]]:
    """The rows from `offset` on, and by their lines how many cells the short ones have.

    The text may be the head of a file and not `whole`, or a piece of one that is not the `last`.
    """
    separator, header = body.separator, body.header
    table, ragged = _parse(pa.py_buffer(data).slice(offset), separator, body.width)
    lines = body.skipped + _row_lines(data, offset, separator, len(table) + len(ragged), body.skipped)
    columns, lengths = _merge(table, ragged, separator)
    notes = [f"Read as text, with {NAMES[separator]} between cells.", *header.notes]
    cells = Cells(header.names, columns, lines, notes, header.aliases, separator=separator)
    last_row, may_be_empty = cells.row(-1), np.zeros(len(lines), bool)
    if body.every_row:
        may_be_empty = ~np.isin(lines - body.skipped, _blank_lines(data[offset:]))
    tidy(cells, header, may_be_empty, last)
    if whole and last:
        _check_last_row(cells, last_row, lines, lengths)
    lengths = lengths if len(lines) == len(cells.lines) else lengths[np.isin(lines, cells.lines)]
    short = lengths < len(cells.names)
    return cells, dict(zip(cells.lines[short].tolist(), lengths[short].tolist(), strict=True))


def head_lines(data: bytes | bytearray) -> list[str]:
    end = data.rfind(b"\n", 0, HEAD_BYTES) + 1
    if not end:
        raise UserError("its first line is over the limit of 1 MB; check that it is a table")
    return list(islice(io.StringIO(data[:end].decode()), HEAD_ROWS))


def without_padding(data: bytearray, separator: str) -> bytearray:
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
        cause = (
            ", so the file may be cut off"
            if ends_open and line == skipped + data.count(b"\n", offset)
            else ""
        )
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


def check_short_rows(cells: Cells, short: dict[int, int], may_be_alone: bool = False) -> None:
    """Some programs leave out the empty cells that end a row. A lone short row is more likely damage."""
    if len(short) == 1 and (length := max(short.values())) > 1 and not may_be_alone:
        raise UserError(
            f"line {max(short)} has {length} cells where the other rows have {len(cells.names)}; "
            "complete or remove it"
        )
    if short:
        where = f"{counted(len(short), 'row')} ({at_lines(list(short))})"
        cells.notes.append(f"Took the last cells as missing in {where} shorter than the header.")
