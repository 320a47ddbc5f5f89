"""Turn a column of text into numbers, with one decimal mark and one unit throughout."""

import re
from collections import Counter
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import matches, sample

Decimal = Literal["point", "comma"]

AMOUNT = (
    r"^(?P<before>Rs\.|\D*?)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:[eE][-+]?\d+)?)"
    r"(?P<after>\D*|\s*[a-z/]+[23])$"
)
CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₴₦₱元円]|Rs\.?|Rp|kr\.?|zł|Kč|Fr\."
    r"|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HKD|SGD|KRW|ZAR|TRY|RUB)"
)
SCALES = {"k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9, "Md": 9, "T": 12, "万": 4, "亿": 8, "億": 8}
SCALES |= {"Tsd.": 3, "Mio.": 6, "Mrd.": 9}
# Letters that touch the digits make a code, such as 11th or 2A, unless they are a common unit.
UNIT = r"[%‰°].{0,2}|[kmcμ]?[gml][23]?|k?Wh?|MWh?|lbs?|ms|min|km/h|mph| [^\W\d]\S{0,9}"
THOUSANDS = {"point": ",'’ ", "comma": ".'’ "}
PATTERNS: dict[Decimal, str] = {
    # Groups of two, as in 12,34,567, are India's.
    "point": r"[-+]?((\d+|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?",
    "comma": r"[-+]?((\d+|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?",
}


class Affixes(NamedTuple):
    negative: bool
    exponent: int
    currency: str
    unit: str


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or does not fit.
    unit: str = ""  # The currency or unit that was taken off.
    scaled: bool = False  # Whether any had a scale such as K.


def parse_affixes(before: str, after: str) -> Affixes | None:
    """What the text on both sides of the digits means, if it belongs to a number."""
    if len(before + after) > 30:
        return None
    around = re.sub("[−–‒]", "-", f"{before.lstrip(chr(39))}#{after}")
    around, brackets = re.subn(r"^([^()]*)\((.*#.*)\)([^()]*)$", r"\1\2\3", around)
    scale = "|".join(map(re.escape, SCALES))
    # Set apart by a space, K is the kelvin.
    found = re.fullmatch(
        rf"([-+]?) *({CURRENCY})? *([-+]?) *#(?:(?! K) ?({scale})(?![A-Za-z/]))?(-?)"
        rf"(?: *({CURRENCY})|({UNIT}))? *(-?)",
        around,
    )
    if not found:
        return None
    signs = "-" * brackets + found[1] + found[3] + found[5] + found[8]
    currency, unit = found[2] or found[6] or "", (found[7] or "").strip()
    return Affixes(signs == "-", SCALES.get(found[4], 0), currency, unit) if len(signs) < 2 else None


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """The fast way, for a column that holds nothing but numbers such as -1.5e3."""
    with suppress(pa.ArrowInvalid):
        cells[:20].cast(pa.float64())  # Arrow is slow to fail on a long column.
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def shown_decimal(cells: pa.Array) -> Decimal | Literal["either"] | None:
    """The mark that most of a column needs: `either` where all are like 1,234; None where none matters."""
    digits = pc.extract_regex(narrow(sample(cells)), AMOUNT).field("digits")
    point, comma = matches(digits, PATTERNS["point"]), matches(digits, PATTERNS["comma"])
    if (point | comma).sum() <= len(digits) / 2:
        return None
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points or commas:
        return "comma" if commas > points else "point"
    return "either" if matches(digits, ".*[.,].*").any() else None


def parse_numbers(cells: pa.Array, decimal: Decimal) -> Numbers:
    if decimal == "point" and (plain := plain_numbers(cells)) is not None:
        return Numbers(plain)
    cells = narrow(cells)
    values = _bare(cells, decimal)
    rest = np.flatnonzero(np.isnan(values) & np.asarray(cells.is_valid()))
    if not len(rest):
        return Numbers(values)
    parts = pc.extract_regex(cells.take(rest), AMOUNT)
    before, digits, after = parts.flatten()
    around = pc.binary_join_element_wise(before, after, "\n").fill_null("?\n").dictionary_encode()
    codes = around.indices.to_numpy()
    found = [parse_affixes(*text.split("\n", 1)) for text in around.dictionary.to_pylist()]
    found = _agreeing(found, np.bincount(codes), int(np.count_nonzero(np.nan_to_num(values))))
    # As text, 101.41e3 is exact where 101.41 * 1000 is not.
    exponents = pa.array([one and (f"e{one.exponent}" if one.exponent else "") for one in found], pa.string())
    signs = np.array([-1 if one and one.negative else 1 for one in found])
    values[rest] = signs[codes] * _bare(
        pc.binary_join_element_wise(digits, exponents.take(codes), ""), decimal
    )
    taken = [one for one in found if one]
    labels = {one.currency for one in taken} | {one.unit for one in taken}
    return Numbers(values, " ".join(sorted(labels - {""})), any(one.exponent for one in taken))


def has_numbers(cells: pa.Array) -> bool:
    """Whether it may be a column of numbers, unlike one of sentences that each mention one."""
    return any(np.isfinite(parse_numbers(cells, decimal)[0]).mean() > 0.2 for decimal in PATTERNS)


def narrow(cells: pa.Array) -> pa.Array:
    """Full-width digits and no-break spaces become their ASCII twins."""
    return (
        cells if pc.all(pc.string_is_ascii(cells), min_count=0).as_py() else pc.utf8_normalize(cells, "NFKC")
    )


def _bare(cells: pa.Array, decimal: Decimal) -> np.ndarray:
    cells = pc.if_else(matches(cells, PATTERNS[decimal]), cells, None)
    for mark in THOUSANDS[decimal]:
        if mark.encode() in (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
            cells = pc.replace_substring(cells, mark, "")
    if decimal == "comma":
        cells = pc.replace_substring(cells, ",", ".")
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _agreeing(found: list[Affixes | None], counts: np.ndarray, bare: int) -> list[Affixes | None]:
    """Keep only the column's commonest currency and unit: 5 kg beside 500 g must not become 5 and 500."""
    units, currencies = Counter({"": bare}), Counter({"": 0})
    for one, count in zip(found, counts, strict=True):
        if one:
            units[one.unit] += count
            currencies[one.currency] += count * bool(one.currency)
    unit, currency = units.most_common(1)[0][0], currencies.most_common(1)[0][0]
    return [one if one and one.unit == unit and one.currency in ("", currency) else None for one in found]
