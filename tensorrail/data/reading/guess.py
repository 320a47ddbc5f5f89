"""Tell which columns of a table make it a series."""

import re
from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from tensorrail.data.calendars.weeks import are_year_weeks
from tensorrail.data.reading.counters import WEEKLY_NAME, as_times
from tensorrail.data.reading.kinds import TIME_NAME
from tensorrail.data.reading.table import Table
from tensorrail.errors import UserError

REPEATS_ALLOWED = 0.05  # The share of rows that may repeat a time, as a few do in real exports.
KEYS_PAIRED = 6
PART_OF_DAY = re.compile(r"hour|minute|interval|slot", re.IGNORECASE)


def time_candidates(table: Table) -> list[str]:
    """The columns that hold dates, written or as numbers, the likeliest first."""
    frame = table.frame
    written = [name for name in frame if frame[name].dtype.kind == "M"]
    numbered = [
        name
        for name in frame
        if frame[name].dtype.kind == "f" and _are_dates(frame[name], name == frame.columns[0])
    ]
    return [str(name) for name in [*written, *numbered]]


def is_series(frame: pd.DataFrame, time: str, keys: Sequence[str]) -> bool:
    """Whether nearly every row has a time of its own, as the dates in a table of customers do not."""
    known = frame[[*keys, time]].dropna()
    return len(known) > len(frame) / 2 and known.duplicated().sum() <= max(1, REPEATS_ALLOWED * len(known))


def find_keys(frame: pd.DataFrame, time: str, values: Sequence[str]) -> list[str]:
    """The column of names or codes, or else the two, that split repeated times into the fewest series."""
    others = frame.drop(columns=[time, *values])
    counts = {str(name): column.nunique() for name, column in others.items() if _may_be_key(column)}
    few = [name for name in sorted(counts, key=counts.__getitem__) if 1 < counts[name] <= len(frame) / 3]
    choices = [*combinations(few, 1), *combinations(few[:KEYS_PAIRED], 2)]
    return next((list(keys) for keys in choices if _splits(frame, time, keys)), [])


def _may_be_key(column: pd.Series) -> bool:
    """Text, or whole numbers such as those of stores. The hours of a day are no series of their own."""
    if column.dtype.kind != "f":
        return column.dtype == "str"
    of_time = any(pattern.search(str(column.name)) for pattern in (TIME_NAME, PART_OF_DAY))
    return not of_time and bool((column % 1 == 0).all())


def _splits(frame: pd.DataFrame, time: str, keys: Sequence[str]) -> bool:
    """A category parts most rows of any table, so each series must also have most of the file's times.

    A series that one column of text names may begin and end at any time.
    """
    if not is_series(frame, time, keys):
        return False
    steps = frame[time].rank(method="dense").groupby([frame[key] for key in keys])
    if len(keys) == 1 and frame[keys[0]].dtype == "str":
        return len(frame) > 0.5 * (steps.max() - steps.min() + 1).sum()
    return len(frame) > 0.5 * steps.ngroups * frame[time].nunique()


def _are_dates(column: pd.Series, first: bool) -> bool:
    """A price of 1999 is no year, so the name must speak of time, or the file have no names."""
    name = str(column.name)
    if WEEKLY_NAME.search(name) and are_year_weeks(column.to_numpy()):
        return True
    if not (TIME_NAME.search(name) or (first and name in ("0", "Unnamed: 0"))):
        return False
    try:
        return as_times(name, column.to_numpy()) is not None or are_year_weeks(column.to_numpy())
    except UserError:
        return False
