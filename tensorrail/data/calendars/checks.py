"""Times that no one calendar fits: a stray date, series with different steps, a log of events."""

import numpy as np

from tensorrail.data.calendars.calendar import DAY, Calendar

STRAY_DAYS = 300  # A slip in the year moves a date about this far, or further.
STEADY_SPACINGS = 6


def stray_rows(times: np.ndarray) -> np.ndarray:
    """The few rows, if any, whose dates lie far before or after all the others."""
    if len(times) < 10 or np.ptp(times) < STRAY_DAYS * DAY:
        return np.empty(0, int)
    days = ((times - times.min()) / DAY).astype(np.int32)
    counts = np.bincount(days)
    used = np.flatnonzero(counts)
    gaps, before = np.diff(used), np.cumsum(counts[used])[:-1]
    few = min(max(2, len(times) // 500), 20)
    early, late = before <= few, before >= len(times) - few
    inner = gaps[~early & ~late]
    far = gaps > max(STRAY_DAYS, 10 * inner.max(initial=1))
    # Old records are often sparse, so an early date must also be further off than the rest is long.
    first = used[1:][early & far & (gaps > inner.sum())].max(initial=0)
    last = used[:-1][late & far].min(initial=used[-1])
    return np.flatnonzero((days < first) | (days > last))


def odd_steps(times: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, int]:
    """The series that keep steadily to another step than most do, and one series that has the usual step."""
    within = groups[1:] == groups[:-1]
    spacings, owners = np.diff(times)[within], groups[1:][within]
    if not len(owners):
        return np.empty(0, int), 0
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    sizes, least = np.diff(starts, append=len(owners)), np.minimum.reduceat(spacings, starts)
    alike = np.add.reduceat(spacings <= 1.25 * np.repeat(least, sizes), starts, dtype=np.int64)
    steady = (sizes >= STEADY_SPACINGS) & (alike >= 0.7 * sizes)
    series, steps = owners[starts][steady], least[steady]
    if not len(series):
        return series, 0
    usual = np.argsort(steps, kind="stable")[(len(steps) - 1) // 2]
    return series[(steps > 1.5 * steps[usual]) | (1.5 * steps < steps[usual])], int(series[usual])


def is_log(
    calendar: Calendar, times: np.ndarray, groups: np.ndarray, values: np.ndarray, summed: bool
) -> bool:
    """Whether rows seem to exist only when something happened, so that a step without one means 0.

    `summed` says that rows of the same time were added up, which is itself a sign.
    """
    within = groups[1:] == groups[:-1]
    if calendar.unit == "number" or within.sum() < 10 or (values < 0).mean() > 0.1:
        return False
    if not calendar.regular and not calendar.closed:
        short, long = np.quantile(np.diff(times)[within], [0.15, 0.85])
        if long > 3.5 * short:
            return True
    gaps = calendar.gaps(times)[within]
    if (values == 0).mean() > 0.01:  # The file writes its zeros.
        return False
    broken = (gaps > 0).mean()
    return bool(broken > (0.05 if summed else 0.3) or (broken > 0.1 and gaps.mean() > 1))
