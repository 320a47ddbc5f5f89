"""Numbers such as -999 that a file writes where it has no value."""

import numpy as np

NEGATIVE = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999)
POSITIVE = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999)
FEWEST_OTHERS = 10
FAR_ABOVE = 3  # Times the range of the other values. A real peak or price may well be 999.


def codes_among(numbers: np.ndarray, positive: bool) -> list[float]:
    """The codes that lie far outside the other values of a column."""
    if len(numbers) <= FEWEST_OTHERS or not _may_have_codes(numbers):
        return []
    coded = np.isin(numbers, NEGATIVE + POSITIVE)
    others = numbers[~coded & ~np.isnan(numbers)]
    if len(others) < FEWEST_OTHERS or (low := others.min()) == (high := others.max()):
        return []
    found = np.unique(numbers[coded]).tolist()
    # Beside sales of 99, a -99 is a refund.
    below = [code for code in found if _is_below(code, low, high) and -code not in others]
    return below + [
        code for code in found if positive and code > 0 and code - high > FAR_ABOVE * (high - low)
    ]


def codes_below(numbers: np.ndarray, low: float, high: float) -> list[float]:
    """The codes that lie far below a range, such as that of training. No row depends on another."""
    if not np.fmin.reduce(numbers, initial=0) <= NEGATIVE[0]:
        return []
    return [code for code in NEGATIVE if _is_below(code, low, high) and code in numbers]


def _may_have_codes(numbers: np.ndarray) -> bool:
    return np.fmin.reduce(numbers) in NEGATIVE or np.fmax.reduce(numbers) in POSITIVE


def _is_below(code: float, low: float, high: float) -> bool:
    return code < 0 and (low >= 0 or low - code > high - low)
