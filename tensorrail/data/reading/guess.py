"""Tell which columns of a table make it a series."""

import pandas as pd

from tensorrail.data.reading.counters import as_times
from tensorrail.data.reading.kinds import TIME_NAME
from tensorrail.data.reading.table import Table
from tensorrail.errors import UserError

REPEATS_ALLOWED = 0.05  # The share of rows that may repeat a time, as a few do in real exports.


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


def is_series(frame: pd.DataFrame, time: str, group: str | None) -> bool:
    """Whether nearly every row has a time of its own, as the dates in a table of customers do not."""
    known = frame[[group, time] if group else [time]].dropna()
    return len(known) > len(frame) / 2 and known.duplicated().sum() <= max(1, REPEATS_ALLOWED * len(known))


def group_candidates(frame: pd.DataFrame, time: str) -> list[str]:
    """The text columns that split repeated times into series, the one with the fewest series first."""
    counts = {str(name): frame[name].nunique() for name in frame if frame[name].dtype == "str"}
    few = [name for name in sorted(counts, key=counts.__getitem__) if 1 < counts[name] <= len(frame) / 3]
    return [name for name in few if is_series(frame, time, name)]


def _are_dates(column: pd.Series, first: bool) -> bool:
    """A price of 1999 is no year, so the name must speak of time, or the file have no names."""
    name = str(column.name)
    if not (TIME_NAME.search(name) or (first and name in ("0", "Unnamed: 0"))):
        return False
    try:
        return as_times(name, column.to_numpy()) is not None
    except UserError:
        return False
