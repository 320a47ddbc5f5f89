"""Read a text file of any size in pieces, each cut at the end of a row."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tensorrail.data.reading import delimited
from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.separators import find_separator
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

PIECE_BYTES = 8_000_000
TAIL_BYTES = 500_000  # At least this much follows a cut, so that a footer is in one piece with rows of data.


def delimited_pieces(path: Path, reading: Reading, packed: bool) -> Iterator[tuple[Cells, float]]:
    """As `read_pieces` gives them."""
    body, size = None, path.stat().st_size
    earlier: dict[int, int] = {}  # The first two short rows.
    with path.open("rb") as file:
        for data, last in _cut(delimited.utf8_blocks(file, reading.encoding, packed)):
            if body is None:
                data, offset, body = delimited.find_body(data, reading, every_row=True)
            else:
                data, offset = delimited.without_padding(data, body.separator), 0
            cells, short = delimited.read_body(data, offset, body, last=last)
            delimited.check_short_rows(cells, earlier | short if last else short, may_be_alone=not last)
            earlier = dict(islice((earlier | short).items(), 2))
            body = replace(body, skipped=body.skipped + data.count(b"\n", offset))
            yield cells, 1.0 if last else min(file.tell() / size, 0.99)


def _cut(blocks: Iterator[bytes]) -> Iterator[tuple[bytearray, bool]]:
    """Each piece of the text, and whether it is the last."""
    data, separator = bytearray(), ""
    for block in blocks:
        data += block
        # The empty rows that end a spreadsheet are no cases, and so wait for what follows them.
        if len(data) >= PIECE_BYTES + TAIL_BYTES and block.strip(b' \t\n,;|"'):
            separator = separator or find_separator(delimited.head_lines(data))
            end = _end_of_row(data, len(data) - len(block) - TAIL_BYTES, separator)
            yield data[:end], False
            del data[:end]
    yield delimited.ended(data), True


def _end_of_row(data: bytearray, before: int, separator: str) -> int:
    """The place after the last line end that is not inside a quoted cell."""
    start = re.escape(separator.encode())
    quoted = re.compile(rb"(?<![^\n" + start + rb']) *"(?:[^"]++|"")*+("?)')
    while end := data.rfind(b"\n", 0, before) + 1:
        cell = deque(quoted.finditer(data, 0, end) if b'"' in data else (), maxlen=1)
        if not cell or cell[0][1]:
            return end
        before = cell[0].start()
    raise UserError("a row runs on for megabytes; look for a quote that is never closed")
