"""Take out what stands below a header but is not data: empty rows, comments, repeated headers, footers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells, at_lines, matches, quoted
from tensorrail.data.reading.footers import TOTAL, find_footer
from tensorrail.data.reading.header import Header
from tensorrail.data.reading.stacked import check_below
from tensorrail.errors import UserError
from tensorrail.phrases import counted

COMMENT = r"(# |##[^#]|// ).*"
RULE = r"[-=_*+| ]{3,}"


def tidy(cells: Cells, header: Header, may_be_empty: np.ndarray, last: bool = True) -> None:
    """Leave only rows of data, in columns that each have a name of their own.

    `may_be_empty` marks the rows that count as data even with no values, if other data follows them.
    Unless these are the `last` rows of their file, more data follows them all.
    """
    clutter = _clutter(cells, header)
    keep = np.ones(len(cells.lines), bool)
    keep[np.concatenate(list(clutter.values()))] = False
    footer = find_footer(cells, np.flatnonzero(keep), header.shape) if last else []
    keep[footer] = False
    check_below(cells, np.flatnonzero(keep), [at for at in header.shape.kinds if at < len(cells.columns)])
    empty = clutter["empty row"]
    end = np.flatnonzero(keep).max(initial=0) if last else len(keep)
    keep[empty[may_be_empty[empty] & (empty < end)]] = True
    for noun, rows in clutter.items():
        if len(rows := rows[~keep[rows]]):
            cells.notes.append(f"Skipped {counted(len(rows), noun)} ({at_lines(cells.lines[rows])}).")
    if footer:
        start = quoted(" ".join(filter(None, cells.row(footer[0]))))
        cells.notes.append(f"Skipped the footer ({at_lines(cells.lines[footer])}): {start}.")
    if not keep.any():
        raise UserError("it has no rows of data; check the export")
    if not keep.all():
        count = int(keep.sum())
        cells.columns = [
            column[:count] if keep[:count].all() else column.filter(keep) for column in cells.columns
        ]
        cells.lines = cells.lines[keep]
    _name_columns(cells)


def unique_names(names: list[str], notes: list[str]) -> list[str]:
    """Names as pandas would give them: `Unnamed: 0` for none, and `x.1` for a second `x`."""
    taken, result = set(names), {}
    for position, name in enumerate(names):
        new, copy = name or f"Unnamed: {position}", 0
        while new in result or (new != name and new in taken):
            new = f"{name or 'Unnamed'}.{(copy := copy + 1)}"
        if name and new != name:
            notes.append(f"Another column is also named {name!r}; the later one is called {new!r}.")
        result[new] = position
    return list(result)


def _clutter(cells: Cells, header: Header) -> dict[str, np.ndarray]:
    """The positions of rows that are no data wherever they stand. Their first cells give them away."""
    first = pc.utf8_trim_whitespace(cells.columns[0]).combine_chunks()
    starts = [re.escape(row[0]) for row in header.rows]
    odd = np.flatnonzero(matches(first, "|".join(["", COMMENT, RULE, TOTAL, "#.*", "\ufeff.*", *starts])))
    first = pc.utf8_ltrim(first.take(odd), "\ufeff")
    rest = [pc.utf8_trim_whitespace(column.take(odd)) for column in cells.columns[1:]] if len(odd) else []
    alone = np.all([matches(column, f"|{RULE}") for column in rest], axis=0)
    repeated = np.zeros(len(odd), bool)
    for names in header.rows:
        pairs = zip([first, *rest], names, strict=False)
        repeated |= np.all([np.asarray(pc.equal(column, name)) for column, name in pairs], axis=0)
    typed = 0 in header.shape.kinds
    empty = alone & np.all([matches(column, "") for column in [first, *rest]], axis=0)
    comment = matches(first, r"#[^A-Z\d].*" if rest else COMMENT) & (alone | typed & matches(first, COMMENT))
    return {
        "empty row": odd[empty],
        "ruled line": odd[alone & ~empty & matches(first, f"|{RULE}")],
        "repeated header": odd[repeated & ~empty],
        "comment": odd[comment & ~repeated],
        "total": odd[matches(first, TOTAL) & typed],
    }


def _name_columns(cells: Cells) -> None:
    """Drop the columns that have neither name nor values, and refuse values beyond the header's end."""
    named, width = len(cells.names), len(cells.columns)
    cells.columns += [pa.chunked_array([pa.repeat("", len(cells.lines))])] * (named - width)
    names = cells.names + [""] * (width - named)
    kept = []
    for position, column in enumerate(cells.columns):
        empty = np.zeros(1, bool) if names[position] else matches(column, r"\s*")
        if empty.all():
            continue
        if position >= named > 0 or (
            not named and position >= 2 and empty.mean() > 0.9 and position == width - 1
        ):
            raise UserError(
                f"line {cells.lines[empty.argmin()]} has more cells than the table has columns; "
                "put quotes around cells that hold the separator, or set `header_row`"
            )
        kept.append(position)
    if dropped := len(names) - len(kept):
        cells.notes.append(f"Left out {counted(dropped, 'column')} with no name and no values.")
    unique = unique_names(names, cells.notes) if named else list(map(str, range(width)))
    cells.names, cells.columns = [unique[at] for at in kept], [cells.columns[at] for at in kept]
    cells.points = {new for new, old in enumerate(kept) if old in cells.points}
