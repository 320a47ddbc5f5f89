"""Give the missing steps of a series their own rows, so that a season is always as many rows."""

import numpy as np

from stages.series.calendar import Calendar


def open_gaps(calendar: Calendar, times: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the full grid: the last real row up to it, and how many steps after that it is.

    Where a market rests or the times are irregular, each row is simply the next step.
    """
    missing = np.zeros(len(times), np.int64)
    if calendar.regular and not calendar.closed:
        missing[:-1] = calendar.gaps(times) * (groups[1:] == groups[:-1])
    if missing.sum() > len(times):  # Mostly gaps: a list of events rather than a regular series.
        missing[:] = 0
    if not missing.any():
        return np.arange(len(times)), missing
    source = np.repeat(np.arange(len(times)), missing + 1)
    return source, np.arange(len(source)) - np.searchsorted(source, source)
