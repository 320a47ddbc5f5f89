"""The hundred years in which a column's two-digit years lie."""

import re
from datetime import date

import numpy as np

from tensorrail.data.reading.cells import ColumnCells
from tensorrail.data.reading.dates import FIRST_SHORT_YEAR

BIRTH = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])", re.IGNORECASE)
NEAR = 10  # Years. Those so close on both sides of the usual cut, as 42 and 47, are of one century.
PLANNED_YEARS = 3  # How far ahead the rows of a series may go.


def first_year(column: ColumnCells, years: np.ndarray, of_a_series: bool) -> int:
    """`years` [rows] are read from FIRST_SHORT_YEAR on, and are NaN where they are missing or written whole.

    Today's date can lead to a refusal, but never to another reading.
    """
    born, known = BIRTH.search(column.name), np.unique(years[~np.isnan(years)])
    if not len(known):
        return FIRST_SHORT_YEAR
    gaps, at_the_cut = np.diff(known), known[0] + 100 - known[-1]
    advice = (
        "set `first_year` to the first of the hundred years that are meant, "
        f"as in {column.name + '=1925'!r} for 1925 to 2024"
    )
    if at_the_cut <= NEAR and len(gaps):
        before, after = known[gaps.argmax() :][:2]
        in_the_past = after >= 2000 and (born or of_a_series or before >= 1999)
        if not (in_the_past and after - before > 2 * at_the_cut):
            raise column.refusal(years == known[-1], "has a year whose century is in doubt", advice)
        return (
            int(max((before + after + 1) // 2, after - NEAR)) - 100
        )  # New rows may go a little further back.
    ahead = years > date.today().year + (0 if born else PLANNED_YEARS)
    if (born or of_a_series) and ahead.any():
        raise column.refusal(ahead, f"would be in {years[ahead][0]:.0f}", advice)
    return FIRST_SHORT_YEAR
