"""Numbers such as -999 that a file writes where it has no value."""

import re

import numpy as np

from tensorrail.data.reading.id_names import names_an_id

NEGATIVE = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999)
POSITIVE = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999)
FEWEST_OTHERS = 10
FAR = 3  # Times the range of the other values. A real peak may well be 999, and a real loss -99.
# Such numbers are favourites for prices, and so for refunds, and for the ID of a head office or of "other".
MONEY = re.compile(
    r"(?i:price|preis|prix|precio|profit|balance|amount|cost|refund|价|金额)|(?<![a-zA-Z])(?i:fee|net|pnl)(?![a-z])"
)
LABEL = re.compile(r"(?i:(^|[\W_])(code|sku|store|shop|branch)\W*$)|[a-z](Code|No)$")


def codes_among(name: str, numbers: np.ndarray, positive: bool) -> dict[float, bool]:
    """The codes that lie outside the other values of a column, and whether each is beyond doubt."""
    if len(numbers) <= FEWEST_OTHERS or not _may_have_codes(numbers):
        return {}
    coded = np.isin(numbers, NEGATIVE + POSITIVE)
    others = numbers[~coded & ~np.isnan(numbers)]
    if len(others) < FEWEST_OTHERS or (low := others.min()) == (high := others.max()):
        return {}
    found = np.unique(numbers[coded]).tolist()
    above = [code for code in found if code > 0 and _is_above(name, code, others)]
    real = numbers[~np.isin(numbers, above)]
    sure, unsigned = codes_below(name, low, high), low >= 0 and not MONEY.search(name)
    # Beside sales of 99, a -99 is a refund.
    below = [code for code in found if code < 0 and (code in sure or unsigned) and -code not in real]
    return {code: code in sure for code in below + above * positive}


def codes_below(name: str, low: float, high: float) -> list[float]:
    """The codes that lie far below a range, such as that of training. No row depends on another."""
    return [code for code in NEGATIVE if low - code > (FAR if MONEY.search(name) else 1) * (high - low)]


def _may_have_codes(numbers: np.ndarray) -> bool:
    return np.fmin.reduce(numbers) in NEGATIVE or np.fmax.reduce(numbers) in POSITIVE


def _is_above(name: str, code: float, others: np.ndarray) -> bool:
    high, sizes = others.max(), np.abs(others[others != 0])
    if MONEY.search(name) or LABEL.search(name) or names_an_id(name) or code - high <= FAR * np.ptp(others):
        return False
    digits = np.round(sizes if (sizes % 1 == 0).all() else sizes * 100)
    ends_in_nine = np.mean(np.unique(digits) % 10 == 9) > 0.5  # As prices do.
    # Where the largest value is many times the usual one, the next may be as far off again.
    return not ends_in_nine and code > high * (high / np.median(sizes))
