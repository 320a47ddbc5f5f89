"""Settle a column's decimal mark, date order and century.

A setting comes first, then what the column shows, then the file's other columns, then a model's hint.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells, ColumnCells, alike, matches, sample
from tensorrail.data.reading.centuries import first_year
from tensorrail.data.reading.dates import DOTTED_MONTH, FIRST_SHORT_YEAR, Order
from tensorrail.data.reading.missing import MISSING_IN_NUMBERS
from tensorrail.data.reading.numbers import PATTERNS, Decimal, has_numbers, shown_decimal
from tensorrail.data.reading.times import Stamps, parse_stamps
from tensorrail.settings.reading import Reading

MARKED = r".*\d[.,]\d.*"
GLANCE = 2000  # The rows at which other columns are looked.


class Conventions:
    def __init__(self, cells: Cells, reading: Reading, hint: Reading | None) -> None:
        self.cells, self.reading, self.hint = cells, reading, hint or Reading()
        self.found = dict(cells.settled)
        self.entries: dict[str, list[str]] = {"missing": [], "first_year": []}  # Found for single columns.

    def settled(self) -> Reading:
        """The settings, with what the file showed filled in."""
        given = self.reading.model_dump(include=set(Reading.model_fields))
        entries = {key: given[key] + found for key, found in self.entries.items()}
        return Reading.model_validate(given | self.found | entries)

    def has_decimal_commas(self) -> bool:
        if self.reading.decimal or self._file_decimals:
            return "comma" in ([self.reading.decimal] if self.reading.decimal else self._file_decimals)
        return self.hint.decimal == "comma"

    def decimal(self, column: ColumnCells) -> tuple[Decimal, str | None]:
        """The mark, and a note if it had to be assumed."""
        if self.reading.decimal:
            return self.reading.decimal, None
        cells = column.cells
        if not (shown := shown_decimal(cells)) or shown == "either":
            cells = cells.filter(matches(cells, MARKED))
            shown = shown_decimal(cells) if len(cells) else None
        if not shown:
            return "point", None
        marks = self._file_decimals if shown == "either" else [shown]
        if decimal := (marks[0] if len(marks) == 1 else self.hint.decimal):
            self.found.setdefault("decimal", decimal)
            return decimal, None
        example, separator = cells[0].as_py(), self.cells.separator
        # Beside 987, or in a file of commas, 1,234 is over a thousand.
        thousands = separator == "," or matches(column.cells, r"\D*\d{3}\D*").any()
        if marks or ("," in example and not thousands):
            problem = "may have a decimal mark or a thousands mark"
            raise column.refusal(matches(column.cells, MARKED), problem, "set `decimal` to comma or point")
        note = f"Read {example!r} as from a file with decimal points. `decimal` overrides this."
        return "point", note if "," in example or separator == ";" else None

    def order(self, column: ColumnCells, stamps: Stamps) -> Order:
        if self.reading.date_order:
            return self.reading.date_order
        orders = stamps.orders(self.hint.date_order)
        if len(orders) == 1:
            self.found.setdefault("date_order", orders[0])
        if not (differing := stamps.differ(orders)).any():
            return orders[0]
        for order in (self._file_order, self.hint.date_order):
            if order in orders:
                self.found.setdefault("date_order", order)
                return order
        raise column.refusal(
            differing, "can be read in two ways", f"set `date_order` to {' or '.join(orders)}"
        )

    def first_year(self, column: ColumnCells, years: np.ndarray, of_a_series: bool) -> int:
        """Of the hundred in which those two-digit years lie."""
        entries = self.reading.first_year
        own = by_column(entries, self.cells.names).get(column.name)
        if given := own or [each for each in entries if "=" not in each]:
            return int(given[-1])
        if (found := first_year(column, years, of_a_series)) != FIRST_SHORT_YEAR:
            self.entries["first_year"].append(f"{column.name}={found}")
        return found

    @cached_property
    def _file_decimals(self) -> list[Decimal]:
        numeric = (cells for cells in self._glances if has_numbers(sample(cells, 200)))
        shown = {shown_decimal(cells) for cells in numeric if not matches(cells, DOTTED_MONTH).all()}
        return [decimal for decimal in PATTERNS if decimal in shown]

    @cached_property
    def _file_order(self) -> Order | None:
        dated = [
            cells for cells in self._glances if matches(sample(cells, 20), r"\d\d?[-./]\d\d?[-./]\d.*").all()
        ]
        possible = (parse_stamps(cells).orders(self.hint.date_order) for cells in dated)
        shown = {orders[0] for orders in possible if len(orders) == 1}
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def _glances(self) -> list[pa.Array]:
        """The first known cells of each column that the file itself spelled."""
        texts = [
            pc.utf8_trim_whitespace(column[:GLANCE]).combine_chunks()
            for position, column in enumerate(self.cells.columns)
            if column.type == pa.string() and position not in self.cells.points
        ]
        known = [cells.filter(pc.invert(pc.is_in(cells, pa.array(MISSING_IN_NUMBERS)))) for cells in texts]
        return [cells for cells in known if len(cells)]


def by_column(entries: list[str], names: Sequence[str]) -> dict[str, list[str]]:
    """The values of a setting's entries that are written COLUMN=VALUE. Either may hold an equals sign."""
    values: dict[str, list[str]] = {}
    for entry in (entry for entry in entries if "=" in entry):
        column, value = entry.rsplit("=", 1)
        if column not in names:
            column, value = entry.split("=", 1)
        for name in alike(column, names):
            values.setdefault(name, []).append(value.strip())
    return values
