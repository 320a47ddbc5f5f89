"""Give the missing steps of a series their own rows, so that a season is always as many rows."""

import numpy as np

from tensorrail.data.calendars.calendar import WEEK, Calendar


def settle_gaps(calendar: Calendar, times: np.ndarray, groups: np.ndarray, values: np.ndarray) -> Calendar:
    """Decide whether a missing step keeps its place.

    A market's holiday is no step at all: prices go on from where they were. But where values follow the
    week, as a shop's do, skipping a day would shift the season. The earlier half of the rows tells which.
    """
    if not calendar.regular or not calendar.closed:
        return calendar.model_copy(update={"keeps_gaps": calendar.regular})
    early = (times[1:] <= np.median(times)) & (groups[1:] == groups[:-1])
    changes = np.diff(values)[early]
    _, slots, sizes = np.unique(
        times[1:][early] % WEEK // calendar.step, return_inverse=True, return_counts=True
    )
    left = ((changes - (np.bincount(slots, changes) / sizes)[slots]) ** 2).sum()
    weekly = len(changes) > 3 * len(sizes) and left / (len(changes) - len(sizes)) < 0.85 * changes.var()
    return calendar.model_copy(update={"holidays": []} if weekly else {"keeps_gaps": False})


def open_gaps(calendar: Calendar, times: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the full grid: the last real row up to it, and how many steps after that it is."""
    missing = np.zeros(len(times), np.int64)
    if calendar.keeps_gaps:
        missing[:-1] = calendar.gaps(times) * (groups[1:] == groups[:-1])
    if missing.sum() > len(times):  # Mostly gaps: a list of events rather than a regular series.
        missing[:] = 0
    if not missing.any():
        return np.arange(len(times)), missing
    source = np.repeat(np.arange(len(times)), missing + 1)
    return source, np.arange(len(source)) - np.searchsorted(source, source)
