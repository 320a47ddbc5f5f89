"""Tell the totals and footnotes that end a table from its last rows of data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells, matches
from tensorrail.data.reading.header import Row, RowShape
from tensorrail.data.reading.kinds import DATA, kind_of

TOTAL = (
    r"(?i:(grand |sub-?)?totals?|totale|totaal|sum|summe|(ins)?gesamt|average|mean|итого|合计|总计|合計)"
    r"([ :].*)?"
)
REMARK = r".*[:：©].*|\W.*|.*\d+ (rows|records).*"
SENTENCE = r"(\S+ +){3}.*"
FOOTER_ROWS = 100


def find_footer(cells: Cells, rows: np.ndarray, shape: RowShape) -> list[int]:
    """The last of `rows` that are no data."""
    footer: list[int] = []
    for count in range(len(rows) - 1, max(0, len(rows) - 1 - FOOTER_ROWS), -1):
        row, above = cells.row(rows[count]), rows[:count]
        if not _reads_as_footer(row, shape) or _fits_columns(row, cells, above, shape):
            break
        footer.insert(0, int(rows[count]))
    return footer


def starts_like_data(row: Row, cells: Cells) -> bool:
    """Whether its first cell has letters and digits where those of the last rows have them."""
    known = [_outline(cell) for cell in cells.columns[0][-FOOTER_ROWS:].to_pylist()]
    return not re.fullmatch(TOTAL, row[0]) and any(cell.startswith(_outline(row[0])) for cell in known)


def _outline(cell: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"[^\W\d]", "a", cell.strip()))


def _reads_as_footer(row: Row, shape: RowShape) -> bool:
    label = next(filter(None, row), "")
    if kind_of(label) in (*DATA, "missing") or len(row) == 1:
        return False
    if re.fullmatch(TOTAL, label):
        return bool(shape.kinds) and (" " not in label or label.lower().startswith("grand") or not all(row))
    fitting, strays = shape.votes(row)
    if shape.kinds.get(0) == "time" and row[0]:
        return not fitting or not shape.is_full(row) or label.endswith(":") or shape.is_labelled(row)
    if fitting or shape.is_full(row):
        return not fitting and strays > 1
    # A sentence that is cut at its commas fills the cells next to each other.
    adjacent = all(row[row.index(label) :][: len(row) - row.count("")])
    prose = re.fullmatch(REMARK, label) or (re.fullmatch(SENTENCE, label) and not label.istitle())
    return strays > 0 or (adjacent and bool(prose))


def _fits_columns(row: Row, cells: Cells, above: np.ndarray, shape: RowShape) -> bool:
    """Whether the rows above show that its words are values: a case named Total, or one of free text."""
    if row[0] and pc.any(pc.equal(_column(cells, 0, above), row[0])).as_py():
        return True
    if row[0] and shape.kinds.get(0) == "time":
        return False
    start = next(at for at, cell in enumerate(row) if cell)
    texts = {
        at: _column(cells, at, above[-1000:]) for at, cell in enumerate(row) if cell and at not in shape.kinds
    }
    total = re.fullmatch(TOTAL, row[start])
    for at, column in texts.items():
        # A total may repeat what all rows share, such as their currency.
        values = column.unique().to_pylist()
        if row[at] in values and len(values) > 1 and not (total and at == start):
            return True
    kind = REMARK if re.fullmatch(REMARK, row[start]) else SENTENCE
    return not total and start in texts and matches(texts[start], kind).mean() > 0.5


def _column(cells: Cells, position: int, rows: np.ndarray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(cells.columns[position].take(rows))
