"""Turn a column of text into times, with one order of day, month and year throughout."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.clocks import parse_clocks
from tensorrail.data.reading.dates import FIRST_SHORT_YEAR, ORDERS, STAMP, Order, parse_date
from tensorrail.data.reading.numbers import narrow

ISO = pa.timestamp("us")


def iso_times(cells: pa.Array) -> np.ndarray | None:
    """The fast way, for a column of nothing but ISO dates and times without offsets."""
    with suppress(pa.ArrowInvalid):
        cells[:20].cast(ISO)  # Arrow is slow to fail on a long column.
        return cells.cast(ISO).to_numpy(zero_copy_only=False)
    return None


def without_offset(cells: pa.Array) -> tuple[pa.Array, str | None]:
    """Take off an offset such as Z or +01:00, if every cell has the same."""
    found = re.search(r":\d\d(?:\.\d+)?(Z|[-+]\d\d:\d\d)$", cells[0].as_py() or "")
    if not (found and pc.all(pc.ends_with(cells, found[1])).as_py()):
        return cells, None
    bare = pc.binary_slice(cells.view(pa.binary()), 0, -len(found[1])).view(pa.string())
    return bare, f"UTC{found[1].removesuffix('Z')}"


@dataclass(frozen=True)
class Stamps:
    """A column's times, short of choosing an order. Each different date is parsed once."""

    days: dict[Order, np.ndarray]  # [different dates], NaT where that order gives none.
    codes: np.ndarray  # [rows]: which date.
    clocks: np.ndarray  # [rows]: time since midnight.
    offsets: np.ndarray  # [rows]: from UTC.
    short: np.ndarray  # [different dates]: where the year has two digits.

    def orders(self, expected: Order | None = None) -> list[Order]:
        """The orders that read the most dates: all three if the order makes no difference."""
        unread = {order: np.isnat(days).sum() for order, days in self.days.items()}
        best = [order for order in ORDERS if unread[order] == min(unread.values())]
        spans = {order: self._span(order) for order in best}
        # Any 25/01/20 could be in 2025, but read that way a month's days scatter over decades.
        if "year_first" in best and expected != "year_first" and spans["year_first"] > min(spans.values()):
            best.remove("year_first")
        return best

    def differ(self, orders: list[Order]) -> np.ndarray:
        """The rows that those orders read differently."""
        days = np.stack([self.days[order].view(np.int64) for order in orders])
        return (days != days[0]).any(axis=0)[self.codes]

    def times(self, order: Order) -> np.ndarray:
        """On each one's own clock. NaT where a cell is missing or does not fit."""
        return self.days[order][self.codes] + self.clocks

    def short_years(self, order: Order) -> np.ndarray:
        """[rows]: each two-digit year as it was read, and NaN for the other rows."""
        days = self.days[order]
        return np.where(self.short & ~np.isnat(days), days.astype("M8[Y]").astype(float) + 1970, np.nan)[
            self.codes
        ]

    def _span(self, order: Order) -> int:
        days = self.days[order][~np.isnat(self.days[order])]
        return int(np.ptp(days.view(np.int64))) if len(days) else 0


def parse_stamps(cells: pa.Array, first_year: int = FIRST_SHORT_YEAR) -> Stamps:
    date, clock, fraction, zone = pc.extract_regex(respelled(narrow(cells)), STAMP).flatten()
    encoded = date.fill_null("").dictionary_encode()
    dates = [parse_date(text, first_year) for text in encoded.dictionary.to_pylist()]
    # A lone `2020-03` among days is a faulty cell, and not the first of March.
    grains = Counter(date.grain for date in dates if date).most_common(1)
    readings = [date.readings if date and date.grain == grains[0][0] else {} for date in dates]
    days = {order: np.array([one.get(order) for one in readings], "M8[D]") for order in ORDERS}
    short = np.array([bool(date and date.short_year) for date in dates], bool)
    if short.any() and grains[0][0] == "month" and _are_days_of_months(days["day_first"]):
        days = dict.fromkeys(ORDERS, np.full(len(dates), "NaT", "M8[D]"))
    return Stamps(days, encoded.indices.to_numpy(), *parse_clocks(clock, fraction, zone), short)


def respelled(cells: pa.Array) -> pa.Array:
    """Respell the forms that STAMP does not split, where the column starts with one."""
    for pattern, usual in [
        (r"^(\d{8})[T _]?(\d\d)(\d\d)(\d\d)((?:\.\d+)?Z?)$", r"\1 \2:\3:\4\5"),
        (r"^(\S{6,}[ T]\d{1,2})\.(\d\d)\.(\d\d)\b", r"\1:\2:\3"),
        (r"^([\d./-]{8,10}[ T]\d\d?)$", r"\1:00"),
        (r"^(\w{3} \w{3} +\d+) ([\d:]+(?: \S+)?) (\d{4})$", r"\1 \3 \2"),
    ]:
        if pc.any(pc.match_substring_regex(cells[:20], pattern)).as_py():
            return pc.replace_substring_regex(cells, pattern, usual)
    return cells


def _are_days_of_months(days: np.ndarray) -> bool:
    """Whether Jan-01, Jan-02, … lack their years: as months they would run through one month of each year."""
    months = days[~np.isnat(days)].astype("M8[M]").view(np.int64) % 12
    return len(set(months)) > 1 and (np.diff(months) == 0).mean() > 0.5
