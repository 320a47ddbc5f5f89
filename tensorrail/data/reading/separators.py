"""Tell what separates the cells of a text file, from its first lines."""

import csv
import re
from collections import Counter
from statistics import median_high
from typing import NamedTuple

from tensorrail.data.reading.cells import MOST_BYTES
from tensorrail.data.reading.kinds import DATA, TIME_NAME, kind_of
from tensorrail.errors import UserError

MARKS = "\t;|,"
NONE = "\x1f"  # For a file of one column: a character that text does not hold.
NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces", NONE: "line ends alone"}

csv.field_size_limit(MOST_BYTES)


class SeparatorFit(NamedTuple):
    """How a separator cuts the rows of the commonest width."""

    values: int  # The numbers and dates in a typical row.
    lines: int
    share: float  # Of the cells, those that are numbers or dates.


def find_separator(head: list[str]) -> str:
    """Of the marks that cut most lines alike, the one that leaves most whole numbers and dates."""
    if (stated := re.match(r'"?sep=(.)', head[0], re.IGNORECASE)) and stated[1] in NAMES:
        return stated[1]
    lines = [line for line in head if line.strip() and not re.match(r"#\s", line)] or head
    if _one_column(lines):
        return NONE
    fits = {mark: _fit(lines, mark) for mark in MARKS}
    most = max(fit.lines for fit in fits.values())
    if most > len(lines) / 2:
        # In a tie the comma loses, as it may be a decimal mark.
        common = [mark for mark in fits if fits[mark].lines >= 0.8 * most]
        return max(common, key=lambda mark: (fits[mark].values, fits[mark].lines))
    spaced = _fit([" ".join(line.split()) + "\n" for line in lines], " ")
    if spaced.share > 0.5 and spaced.lines > max(most, len(lines) * 0.8):
        return " "
    return max(fits, key=lambda mark: fits[mark].lines) if most > 1 or lines[0].count(",") else NONE


def split_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows of trimmed cells, and the line on which each starts."""
    reader = csv.reader(lines, delimiter=separator)
    rows, starts = [], [1]
    for row in reader:
        rows.append([cell.strip() for cell in row])
        starts.append(reader.line_num + 1)
    return rows, starts[:-1]


def resplit_names(
    row: list[str], text: str, line: int, separator: str, width: int, stated: bool
) -> str | None:
    """Split a row's `text` anew if another separator gives it `width` names, and say so.

    Words with spaces between them may be a title, unless one speaks of time or `header_row` is `stated`.
    """
    if any(kind_of(cell) in DATA for cell in row):
        return None
    text = text.strip().rstrip(separator)
    splits = {NAMES[mark]: split_rows([text.rstrip(mark)], mark)[0][0] for mark in MARKS if mark != separator}
    # Between tabs, the other marks are part of a name.
    mixed = {} if "\t" in text else {"several separators": re.split(f" *[{MARKS}] *", text)}
    for marks, names in (splits | mixed).items():
        if len(names) == width:
            row[:] = names
            return f"The header has {marks} between its names."
    if any(row[1:]):
        return None
    if len(words := text.split()) == width:
        if not (stated or any(map(TIME_NAME.search, words))):
            return f"If line {line} is a header with spaces between its names, set `header_row` to {line}."
        row[:] = words
        return "The header has spaces between its names."
    for marks, names in splits.items():
        # A title has a space after its commas.
        if (
            len(names) > 1
            and not re.search(r"[,;|] ", text)
            and all(kind_of(name) == "word" for name in names)
        ):
            raise UserError(
                f"line {line} has {len(names)} names with {marks} between them, but the rows have "
                f"{width} cells with {NAMES[separator]}; give the header a name for each column, and the "
                "rows' separator"
            )
    return None


def _one_column(lines: list[str]) -> bool:
    """One name over values such as 1,5 or `Jan 5, 2020`, which a separator would cut in two."""
    named = not re.search(f"[{MARKS}]", lines[0]) and lines[1:]
    return bool(named) and all(kind_of(line.strip()) in DATA and "\t" not in line for line in lines[1:])


def _fit(lines: list[str], separator: str) -> SeparatorFit:
    rows, starts = split_rows(lines, separator)
    spans: Counter[int] = Counter()
    for row, start, end in zip(rows, starts, [*starts[1:], len(lines) + 1], strict=True):
        spans[len(row)] += (end - start) * (len(row) > 1)
    width, count = max(spans.items(), key=lambda item: (item[1], item[0]))
    if not count:
        return SeparatorFit(0, 0, 0)
    usual = [row for row in rows if len(row) == width]
    lower = [[kind_of(cell) in DATA for cell in row[:50] if cell] for row in usual[len(usual) // 2 :][-20:]]
    values = list(map(sum, lower))
    return SeparatorFit(median_high(values), count, sum(values) / max(sum(map(len, lower)), 1))
