"""A series' columns that are known in advance: their past in the dataset's values, and their future."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import YEAR, Calendar, nearest
from tensorrail.data.calendars.public_holidays import HOLIDAY_COLUMNS, holiday_columns
from tensorrail.data.reading.series import Layout
from tensorrail.data.schema import Column
from tensorrail.data.sources.columns import codes_and_names, describe
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.phrases import counted, listed
from tensorrail.settings.window import MAX_STEPS

HOLIDAY_VALUES = 1_000_000  # With holidays alone, the steps that are listed over all series.


def with_known(
    dataset: Dataset, history: pd.DataFrame, plan: pd.DataFrame, layout: Layout, country: str | None
) -> Dataset:
    """Add the known columns of `history`, which has the dataset's rows but for gaps, then the holidays."""
    if not layout.known and not country:
        return dataset
    columns = [describe(name, history[name], "known") for name in layout.known]
    if dated := [column.name for column in columns if column.type == "time"]:
        raise UserError(f"the known column {dated[0]!r} holds dates; it must hold numbers or text")
    labels = {
        column.name: codes_and_names(pd.concat([pd.Series([""]), history[column.name], plan[column.name]]))[1]
        for column in columns
        if column.type == "category"
    }
    parts = [dataset.values, _placed(history, layout, labels, ~np.isnan(dataset.targets))]
    if country:
        if taken := [
            name for name in (*layout.names, *dataset.schema.input_names) if name in HOLIDAY_COLUMNS
        ]:
            raise UserError(f"`country` adds a column {taken[0]!r}, which the data has too; leave one out")
        columns += [Column(name=name, role="known", type="number") for name in HOLIDAY_COLUMNS]
        parts.append(holiday_columns(country, *dataset.timeline()[:2]))
    changes = {"columns": [*dataset.schema.columns, *columns], "country": country}
    return replace(
        dataset,
        schema=dataset.schema.model_copy(update=changes),
        values=np.hstack(parts),
        labels=dataset.labels.model_copy(update={"inputs": labels}),
    )


def with_future(
    dataset: Dataset,
    plan: pd.DataFrame,
    layout: Layout,
    note: Callable[[str], None],
    steps: int | None = None,
) -> Dataset:
    """Set `future` and `planned` from the plan. Holidays alone are listed for `steps`, or two years."""
    country, calendar = dataset.schema.country, dataset.timeline()[0]
    if layout.known:
        times = calendar.read(plan[layout.time].to_numpy()) if len(plan) else np.empty(0)
        rows = _plan_rows(dataset, _series_of(dataset, plan, layout, note), times, note)
        future = _placed(plan.iloc[rows[rows >= 0]], layout, dataset.labels.inputs, rows >= 0)
        dataset = replace(dataset, future=future, planned=_complete(dataset, future, layout) & (rows >= 0))
        if not calendar.regular and len(plan):
            dataset = replace(dataset, planned_times=_planned_times(dataset, rows, times))
    if not country:
        return dataset
    if dataset.future is None:
        series = len(dataset.labels.groups)
        steps = steps or _holiday_steps(calendar, series)
        dataset = replace(dataset, future=np.empty((series, steps, 0)))
    assert dataset.future is not None
    holidays = holiday_columns(country, calendar, dataset.future_times(dataset.future.shape[1]))
    return replace(dataset, future=np.concatenate([dataset.future, holidays], axis=-1))


def _holiday_steps(calendar: Calendar, series: int) -> int:
    two_years = min(max(2 * YEAR / calendar.seconds, 60), MAX_STEPS)
    return int(min(two_years, max(HOLIDAY_VALUES / series, 100)))


def _placed(frame: pd.DataFrame, layout: Layout, labels: dict[str, list[str]], at: np.ndarray) -> np.ndarray:
    """[*at.shape, known columns] with the frame's rows where `at` is true. Missing text is the code of ""."""
    values = np.full((*at.shape, len(layout.known)), np.nan)
    for position, name in enumerate(layout.known):
        if name in labels:
            values[..., position] = labels[name].index("")
            values[at, position] = pd.Index(labels[name]).get_indexer(pd.Index(frame[name].fillna("")))
        else:
            values[at, position] = frame[name]
    return values


def _complete(dataset: Dataset, future: np.ndarray, layout: Layout) -> np.ndarray:
    """[series, steps]: where the future has a value in every column that the past always had one in."""
    complete, real = np.ones(future.shape[:2], bool), ~np.isnan(dataset.targets)
    for position, name in enumerate(layout.known):
        labels = dataset.labels.inputs.get(name)
        past, ahead = (
            np.isnan(values) if labels is None else values == labels.index("")
            for values in (
                dataset.values[real, dataset.schema.input_names.index(name)],
                future[..., position],
            )
        )
        complete &= past.any() | ~ahead
    return complete


def _planned_times(dataset: Dataset, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """[series, steps]: each row's own time, and the usual spacing after a series' last."""
    usual = dataset.future_times(rows.shape[1])
    delays = pd.DataFrame(times[rows] - usual).where(rows >= 0).ffill(axis=1).fillna(0)
    return usual + delays.to_numpy()


def _plan_rows(
    dataset: Dataset, series: np.ndarray, times: np.ndarray, note: Callable[[str], None]
) -> np.ndarray:
    """[series, steps]: the position of each step's row among the plan's `series` and `times`, or -1."""
    calendar, last = dataset.timeline()[0], dataset.last_times()
    usable = np.flatnonzero((series >= 0) & (times > last[series]))
    series, times = series[usable], times[usable]
    # Room for a plan that skips steps, and for closed days after its last row.
    reach = min(3 * np.bincount(series, minlength=1).max() + 100, MAX_STEPS)
    ahead = dataset.future_times(reach)
    steps = _steps_ahead(calendar, ahead, series, times)
    rows, found = np.full(ahead.shape, -1), steps >= 0
    rows[series[found], steps[found]] = usable[found]
    if not found.all():
        note(f"Left out {counted((~found).sum(), 'future row')} at times that are no step of the forecast.")
    return rows[:, : _plan_length(rows >= 0, dataset.closed(ahead, np.arange(len(ahead))[:, None]))]


def _plan_length(given: np.ndarray, closed: np.ndarray) -> int:
    """The steps up to the last that any series has a row for, and the closed ones that follow it."""
    after_the_plan = np.cumsum(given[:, ::-1], axis=1)[:, ::-1] == 0
    return max(int((np.cumsum(after_the_plan & ~closed, axis=1) == 0).sum(axis=1).max()), 1)


def _steps_ahead(calendar: Calendar, ahead: np.ndarray, series: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each time's place in its series' row of `ahead`, or -1. Times are sorted within each series."""
    if not calendar.regular:  # Each row is simply the next step.
        steps = pd.Series(times).groupby(series).cumcount().to_numpy()
        return np.where(steps < ahead.shape[1], steps, -1)
    slack = 0.1 * (calendar.step if calendar.unit == "number" else calendar.seconds)
    # One search serves all series, when each is moved to a stretch of the time line of its own.
    moves = 2 * (np.ptp(ahead) + slack) * np.arange(len(ahead))
    steps = nearest((ahead + moves[:, None]).ravel(), times + moves[series]) % ahead.shape[1]
    return np.where(np.abs(ahead[series, steps] - times) <= slack, steps, -1)


def _series_of(
    dataset: Dataset, plan: pd.DataFrame, layout: Layout, note: Callable[[str], None]
) -> np.ndarray:
    """Each row's series, or -1 for one that has no history."""
    if not layout.keys or plan.empty:
        return np.zeros(len(plan), np.int64)
    keys = pd.MultiIndex.from_frame(plan[list(layout.keys)])
    series = pd.MultiIndex.from_arrays(list(dataset.labels.keys.values())).get_indexer(keys)
    if len(new := keys[series < 0].unique()):
        names = listed([" / ".join(key) for key in new])
        note(f"New, with future rows but no value yet, and so not forecast: {names}.")
    return series.astype(np.int64)
