"""A country's public holidays as columns that are known in advance."""

import numpy as np

from tensorrail.data.calendars.calendar import DAY, Calendar, as_dates, as_numbers
from tensorrail.errors import UserError

HOLIDAY_COLUMNS = ("public_holiday", "public_holiday_next", "public_holiday_previous")


def holiday_columns(country: str, calendar: Calendar, times: np.ndarray) -> np.ndarray:
    """[*times.shape, 3]: the number of holidays in each step, in the next and in the one before.

    A step that is shorter than a day counts as its day.
    """
    if calendar.unit == "number":
        raise UserError("`country` needs dates, but the series' times are plain numbers; leave it out")
    starts, rows = np.unique(times // DAY * DAY, return_inverse=True)
    if calendar.seconds <= DAY:
        edges = starts[:, None] + DAY * np.arange(-1, 3)
    elif calendar.unit == "month" and calendar.month_day in ("end", "last_weekday"):
        edges = calendar.shift(starts[:, None], np.arange(-2, 2)) + DAY
    else:
        edges = calendar.shift(starts[:, None], np.arange(-1, 3))
    counts = np.diff(np.searchsorted(_days(country, edges.min(), edges.max()), edges))
    return counts[:, [1, 2, 0]].astype(float)[rows.reshape(times.shape)]


def _days(country: str, start: float, end: float) -> np.ndarray:
    import holidays

    first, last = as_dates(np.array([start, end])).astype("M8[Y]").astype(int) + 1970
    code, _, region = country.partition("-")
    regions = holidays.list_supported_countries().get(code.upper())
    if regions is None:
        raise UserError(
            f"no holidays are known for the country {country!r}; give an ISO code such as US or DE-BY"
        )
    subdivision = next((name for name in regions if name.upper() == region.upper()), None)
    if region and not subdivision:
        raise UserError(f"{code} has no region {region!r}; its regions are {', '.join(regions) or 'none'}")
    found = holidays.country_holidays(code.upper(), subdivision, years=range(first, last + 1))
    return as_numbers(np.array(sorted(found), "M8[D]"))
