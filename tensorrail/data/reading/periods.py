"""Sum a log of events into hours, days, weeks or months."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tensorrail.data.reading.table import Table
from tensorrail.errors import UserError
from tensorrail.phrases import counted

UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M"}
MAX_ROWS = 50_000_000
_TO_THURSDAY = np.timedelta64(3, "D")  # Our weeks start on Monday, and numpy's on Thursday.


def sum_periods(table: Table, keys: Sequence[str], time: str, summed: Sequence[str], every: str) -> Table:
    """A row for every period, from each series' first event to the log's last, dated by its start.

    `summed` is the target and the features. Other columns are known in advance: numbers are averaged, text
    is the last, and a period without events keeps those before it. Planned rows after the log stay planned.
    """
    frame, target = table.frame, summed[0]
    times, happened = frame[time].to_numpy(), frame[target].notna().to_numpy()
    periods = _periods(times, every)
    if every == "hour" and (times == times.astype("M8[D]")).all():
        raise UserError(f"`every` is hour, but {time!r} holds no times of day; choose day, week or month")
    first, last, notes = _whole_periods(times[happened], every)
    past = happened & (first <= periods) & (periods <= last)
    rows = frame.assign(**{time: periods})[past | (~happened & (periods > last))]
    merged = _merged(rows, [*keys, time], summed)
    history = _with_empty_periods(merged[merged[time] <= last], keys, time, summed, last)
    empty = len(history) - int((merged[time] <= last).sum())
    frame = pd.concat([history, merged[merged[time] > last]]).sort_values([*keys, time])
    frame[time] = _starts(frame[time].to_numpy(), every)
    notes.append(
        f"Summed {counted(past.sum(), 'row')} into {counted(len(history), every)}; {empty:,} had none."
    )
    # Several periods share a line, and a feature step needs each row to have a label of its own.
    return replace(table, frame=frame.set_axis(np.arange(1, len(frame) + 1)), notes=[*table.notes, *notes])


def plan_periods(table: Table, keys: Sequence[str], time: str, every: str) -> Table:
    """For a file of future rows alone: one row for each period that it has any in."""
    starts = _starts(_periods(table.frame[time].to_numpy(), every), every)
    return replace(table, frame=_merged(table.frame.assign(**{time: starts}), [*keys, time], []))


def _periods(times: np.ndarray, every: str) -> np.ndarray:
    if times.dtype.kind != "M":
        raise UserError("`every` needs dates, but the times are plain numbers; leave it out")
    return (times + _TO_THURSDAY * (every == "week")).astype(f"M8[{UNITS[every]}]").astype(np.int64)


def _starts(periods: np.ndarray, every: str) -> np.ndarray:
    return periods.astype(f"M8[{UNITS[every]}]").astype("M8[us]") - _TO_THURSDAY * (every == "week")


def _whole_periods(times: np.ndarray, every: str) -> tuple[int, int, list[str]]:
    """The first and last periods that the log covers. A part of one would look like a fall in demand.

    It is covered if the log misses no more of it than the quiet spells between its events.
    """
    times = np.unique(times)
    first, last = _periods(times[[0, -1]], every).tolist()
    if last - first < 2:
        return first, last, []
    quiet = np.quantile(np.diff(times), 0.99, method="higher")
    start, final, end = _starts(np.array([first, last, last + 1]), every)
    late, early = bool(times[0] - start >= quiet), bool(end - times[-1] > quiet)
    notes = [
        f"Left out the {every} from {np.datetime_as_string(day, 'auto')}, which the log covers in part."
        for day, partial in ((start, late), (final, early))
        if partial
    ]
    return first + late, last - early, notes


def _merged(rows: pd.DataFrame, by: list[str], summed: Sequence[str]) -> pd.DataFrame:
    grouped = rows.groupby(by)
    merged = grouped[list(summed)].sum(min_count=1)
    for name in rows.columns.difference([*by, *summed]):
        merged[name] = grouped[name].mean() if rows[name].dtype.kind == "f" else grouped[name].last()
    return merged.reset_index()[rows.columns]


def _with_empty_periods(
    merged: pd.DataFrame, keys: Sequence[str], time: str, summed: Sequence[str], last: int
) -> pd.DataFrame:
    periods = merged[time].to_numpy()
    ends = merged.groupby(list(keys))[time].shift(-1) if keys else merged[time].shift(-1)
    lengths = ends.fillna(last + 1).to_numpy(np.int64) - periods
    if lengths.sum() > MAX_ROWS:
        raise UserError(
            f"`every` would make {lengths.sum():,} rows, over {MAX_ROWS:,}; choose a longer period"
        )
    source = np.repeat(np.arange(len(merged)), lengths)
    later = np.arange(len(source)) - np.searchsorted(source, source)
    full = merged.take(source).reset_index(drop=True).assign(**{time: periods[source] + later})
    full.loc[later > 0, list(summed)] = 0.0
    return full
