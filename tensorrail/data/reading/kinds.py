"""What a single cell looks like. This finds a file's header; whole columns decide how cells are read."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from tensorrail.data.reading.dates import CLOCK, STAMP, parse_date
from tensorrail.data.reading.missing import MISSING_IN_NUMBERS
from tensorrail.data.reading.numbers import AMOUNT, PATTERNS, parse_affixes

Kind = Literal["missing", "number", "time", "word"]
DATA = ("number", "time")
TIME_NAME = re.compile(
    r"date|datum|fecha|time|zeit|stamp|period|epoch|unix|日期|时间|日付|年|月份|날짜|일자|дата"
    r"|(?<![a-z])(data|day|dt|ds|ts|t|week|month|monat|mois|mes|quarter|year|jahr|année|año|step)(?![a-z])",
    re.IGNORECASE,
)


def is_comment(cell: str) -> bool:
    return cell.startswith(("# ", "##", "// "))


def are_years(cells: list[str]) -> bool:
    """Whether they rise as the years that name columns do."""
    if not all(re.fullmatch(r"(19|2\d)\d\d", cell) for cell in cells):
        return False
    return all(0 < later - year <= 10 for year, later in pairwise(map(int, cells)))


@lru_cache(maxsize=1 << 16)
def kind_of(cell: str) -> Kind:
    if cell in MISSING_IN_NUMBERS:
        return "missing"
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell):
        return "number"
    if len(cell) > 80:
        return "word"
    cell = unicodedata.normalize("NFKC", cell)
    stamp = re.match(STAMP, cell)
    if re.fullmatch(CLOCK, cell) or (stamp and parse_date(stamp["date"])):
        return "time"
    amount = re.match(AMOUNT, cell)
    if not (amount and any(re.fullmatch(pattern, amount["digits"]) for pattern in PATTERNS.values())):
        return "word"
    affixes = parse_affixes(amount["before"], amount["after"])
    # With a unit in letters it may well be a name, such as `10 Yr`.
    return "number" if affixes and not affixes.unit.isalpha() else "word"
