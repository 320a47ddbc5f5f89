"""Find the header and the first row of data among titles, comments and further header rows.

Rows lower down show which columns hold numbers or times. A header has words in those columns.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from statistics import median_low

from tensorrail.data.reading.cells import at_lines, check_size, quoted
from tensorrail.data.reading.kinds import DATA, TIME_NAME, Kind, are_years, is_comment, kind_of
from tensorrail.data.reading.stacked import check_above
from tensorrail.errors import UserError

HEAD_ROWS = 1000
Row = list[str]


@dataclass(frozen=True)
class RowShape:
    """What a row of data looks like."""

    kinds: dict[int, Kind]  # Of the columns that hold numbers or times.
    filled: int  # How many of its cells are not empty.
    width: int

    def is_full(self, row: Row) -> bool:
        unnamed_index = any(row) and not row[0]
        return 2 * (_filled(row) + unnamed_index) > self.filled

    def votes(self, row: Row) -> tuple[int, int]:
        """How many cells are of their column's kind, and how many are not."""
        pairs = [(kind_of(row[at]), kind) for at, kind in self.kinds.items() if at < len(row)]
        fitting = sum(found == kind for found, kind in pairs)
        return fitting, sum(found != "missing" for found, _ in pairs) - fitting

    def is_labelled(self, row: Row) -> bool:
        """Whether a word stands where the date should, as in `Multiplier,1,1`."""
        return self.kinds.get(0) == "time" and kind_of(row[0]) == "word" and not re.search(r"\d", row[0])

    def is_data(self, row: Row) -> bool:
        if not self.is_full(row) or is_comment(row[0]) or self.is_labelled(row):
            return False
        fitting, strays = self.votes(row)
        return fitting > strays or kind_of(row[0]) == self.kinds.get(0)


@dataclass(frozen=True)
class Header:
    names: list[str]  # Empty for a column with no name. The list is empty for a file with no header.
    body: int  # The position of the first row below the header.
    shape: RowShape
    rows: list[Row]  # The row of names, and those of units or tickers below it.
    aliases: dict[str, str]
    notes: list[str]


def find_header(rows: list[Row], lines: list[int], header_row: int | None, every_row: bool) -> Header:
    if not any(map(any, rows)):
        raise UserError("it is empty; give a file with a header and rows of data")
    check_size(columns=max(map(len, rows)))
    below_names = [row for row, line in zip(rows, lines, strict=True) if line >= (header_row or 0)]
    shape = _shape(below_names if any(map(any, below_names)) else rows)
    if header_row is None:
        if header := _row_of_names(rows, shape):
            check_above(rows[:header], lines[header])
    elif header_row and not (header_row in lines and any(rows[lines.index(header_row)])):
        raise UserError(f"`header_row` is {header_row}, but no names start on that line; it counts from 1")
    else:
        header = lines.index(header_row) if header_row else None
    if header is None:
        body = next((at for at, row in enumerate(rows) if shape.is_data(row) and header_row is None), 0)
        notes = [
            *_skipped(rows, lines, range(body), "above the data"),
            "No header: columns are named 0, 1, …",
        ]
        return Header([], body, shape, [], {}, notes)
    body = header + 1
    while body < len(rows) and _is_further_header(rows[body], rows[body + 1 :], shape):
        body += 1
    if body == len(rows):
        raise UserError(f"it has a header (line {lines[header]}) but no rows of data; check the export")
    while every_row and not any(rows[body - 1]):
        body -= 1
    below = [row for row in rows[header + 1 : body] if any(row)]
    names = _names(rows[header], below, rows[header - 1] if header else [])
    pairs = [pair for row in below for pair in zip(row, names, strict=False)]
    counts = Counter(other for other, _ in pairs)
    aliases = {other: name for other, name in pairs if counts[other] == 1}
    notes = _skipped(rows, lines, range(header), "above the header")
    notes += _skipped(rows, lines, range(header + 1, body), "below the header")
    return Header(names, body, shape, [rows[header], *below], aliases, notes)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _shape(rows: list[Row]) -> RowShape:
    rows = [row for row in rows if any(row) and not is_comment(row[0])] or [row for row in rows if any(row)]
    rows = rows[:: len(rows) // 100 + 1]
    # Footnotes can outnumber the rows of a short table.
    dense = [row for row in rows if sum(kind_of(cell) in DATA for cell in row[:8]) > 1]
    rows = dense if len(dense) > len(rows) / 5 else rows
    lower = rows[len(rows) // 2 :]
    lower = lower[:: len(lower) // 25 + 1]
    filled = median_low(map(_filled, lower)) if len(lower) > 2 else max(map(_filled, lower))
    kinds: dict[int, Kind] = {}
    for position, cells in enumerate(zip_longest(*lower, fillvalue="")):
        counts = Counter(map(kind_of, cells))
        kind: Kind = "time" if counts["time"] > counts["number"] else "number"
        if counts[kind] and counts[kind] >= counts["word"]:
            kinds[position] = kind
    return RowShape(kinds, filled, max(map(len, lower)))


def _row_of_names(rows: list[Row], shape: RowShape) -> int | None:
    full = [at for at, row in enumerate(rows) if shape.is_full(row)]
    if not shape.kinds:
        plain = [at for at in full if not is_comment(rows[at][0])] or full
        header = max(plain[:10], key=lambda at: min(_filled(rows[at]), shape.filled))
        return None if _recurs(rows[header], rows[header + 1 :]) else header
    data = list(islice((at for at in full if shape.is_data(rows[at])), 100))
    first = _after_preamble(rows, shape, data) if data else len(rows)
    above = [at for at in full if at < first and shape.votes(rows[at])[1] and not _is_remark(rows[at], shape)]
    best = max(above, key=lambda at: _merit(rows, at, shape), default=None)
    if data and _has_numbers_as_names(rows, data[data.index(first) :], shape):
        return first if best is None or _filled(rows[best]) < _filled(rows[first]) - 1 else best
    if best is None and full[0] < first and not is_comment(rows[full[0]][0]):
        return full[0] if len(rows[full[0]]) >= shape.width and not all(rows[full[0]]) else None
    return best


def _recurs(row: Row, below: list[Row]) -> bool:
    """Among words alone, a first row is data if its cells come up again in their columns."""
    columns = zip_longest(*(other for other in below if other != row))
    return 2 * sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=False)) > len(
        row
    )


def _after_preamble(rows: list[Row], shape: RowShape, data: list[int]) -> int:
    """The first row of data, passing over a small table of facts that may stand above the real header."""
    for count, (previous, at) in enumerate(pairwise(data[: len(data) // 2 + 1]), 1):
        between = rows[previous + 1 : at]
        names = [row for row in between if shape.is_full(row) and shape.votes(row)[1]]
        apart = not all(map(any, between)) or all(_filled(rows[fact]) < shape.filled for fact in data[:count])
        if apart and any(row not in rows[: data[0]] and _filled(row) >= shape.filled for row in names):
            return at
    return data[0]


def _is_remark(row: Row, shape: RowShape) -> bool:
    """A comment, unless it could be the header that NumPy writes."""
    return is_comment(row[0]) and len(row) != shape.width


def _merit(rows: list[Row], at: int, shape: RowShape) -> tuple[int, ...]:
    """Names differ from each other, cover the columns, and come before units in the last block of lines."""
    row = rows[at]
    names = {cell for cell in row[: shape.width] if cell} | ({""} if not row[0] else set())
    plain = not (is_comment(row[0]) or row[0].endswith(":"))
    block = sum(not any(above) for above in rows[:at])
    timed = any(
        kind == "time" and TIME_NAME.search("".join(row[place : place + 1]))
        for place, kind in shape.kinds.items()
    )
    named = not (row[0].startswith(("[", "(")) or any(kind_of(cell) in DATA for cell in row))
    return len(names) - _filled(row[shape.width :]), plain, block, named, timed and all(row), -at


def _has_numbers_as_names(rows: list[Row], data: list[int], shape: RowShape) -> bool:
    """Whether the first row that looks like data is a header, such as `0,1,2` or `Country,2019,2020`."""
    row = rows[data[0]]
    if kind_of(row[0]) == "time":
        return False
    if shape.votes(row)[1] or (not row[0] and len(data) > 1 and all(rows[at][0] for at in data[1:])):
        return True
    whole = [cell for cell in row if re.fullmatch(r"\d{1,4}", cell)]
    if len(whole) < max(2, shape.votes(row)[0]):
        return False
    counting = len(whole) > 2 and list(map(int, whole)) == list(range(len(whole)))
    return counting or (are_years(whole) and kind_of(row[0]) == "word")


def _is_further_header(row: Row, below: list[Row], shape: RowShape) -> bool:
    """Units or tickers. One word among a row's categories is more likely a faulty value."""
    if not any(row) or is_comment(row[0]) or shape.is_labelled(row):
        return True
    fitting, strays = shape.votes(row)
    texts = [at for at, cell in enumerate(row) if cell and at not in shape.kinds]
    if fitting or any(row[at] in other[at : at + 1] and other != row for at in texts for other in below):
        return False
    bracketed = any(re.fullmatch(r"[\[(].*[\])]", cell) for cell in row)
    return strays > 1 or (strays == 1 and (0 in shape.kinds or not row[0] or bracketed))


def _names(header: Row, below: list[Row], above: Row) -> list[str]:
    """A name that is empty or repeated is completed from the header row next to it."""
    other = below[0] if below else above if len(above) == len(header) else []
    counts = Counter(header)
    names = []
    for at, name in enumerate(header):
        if not name:
            name = next(
                (row[at] for row in reversed(below) if _filled(row) == 1 and any(row[at : at + 1])), ""
            )
        elif counts[name] > 1 and at < len(other):
            name = f"{name} {other[at]}"
        names.append(clean_name(name.removeprefix("# ") if at == 0 and " of " not in name else name))
    return names


def clean_name(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\s*\n\s*", " ", name)).strip()


def _skipped(rows: list[Row], lines: list[int], positions: range, where: str) -> list[str]:
    filled = [at for at in positions if any(rows[at])]
    if not filled:
        return []
    start = quoted(" ".join(filter(None, rows[filled[0]])))
    return [
        f"Skipped {at_lines([lines[at] for at in filled])} {where}: {start}. `header_row` overrides this."
    ]
