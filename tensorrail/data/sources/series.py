"""A series, or many, from a file with one time in each row."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.custom.features import check_rows_stand_alone, transform
from tensorrail.data.reading.series import Layout, future_rows, read_series, series_numbers
from tensorrail.data.reading.table import Table
from tensorrail.data.schema import FeatureStep, Schema
from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.sources.frames import as_read, feature_step
from tensorrail.data.sources.keys import refuse_mixed_steps, with_ended, with_keys
from tensorrail.data.sources.known import with_future, with_known
from tensorrail.data.sources.zones import on_model_clock, with_zone
from tensorrail.data.storage.dataset import Dataset
from tensorrail.phrases import counted
from tensorrail.settings.dataset import SeriesSource


def load(source: SeriesSource, path: Path, note: Callable[[str], None]) -> Dataset:
    target = source.target.strip().casefold()
    features = [name for name in source.features if name.strip().casefold() != target]
    layout = Layout(
        source.time,
        source.target,
        features,
        source.key_columns,
        dict.fromkeys(source.known, "spare"),
        source.every,
    )
    table = read_series(path, source, **vars(layout))
    for line in table.notes:
        note(line)
    measured = replace(table, units={name: unit for name, unit in table.units.items() if name != source.time})
    step = feature_step(source.transform, table.frame, measured.units) if source.transform else None
    history, plan = split_off_future(table, layout)
    dataset = from_table(history, layout, step, note)
    dataset = with_future(
        with_known(dataset, history.frame, plan, layout, source.country), plan, layout, note
    )
    return as_read(with_ended(dataset, note), measured, step)


def split_off_future(table: Table, layout: Layout) -> tuple[Table, pd.DataFrame]:
    """The rows with values, and the planned ones after them."""
    if not layout.known:
        return table, table.frame.iloc[:0]
    planned = future_rows(table.frame, layout)
    return replace(table, frame=table.frame[~planned]), table.frame[planned]


def from_table(
    table: Table,
    layout: Layout,
    step: FeatureStep | None,
    note: Callable[[str], None],
    trained: Schema | None = None,
) -> Dataset:
    """The target and the past columns. With a model's schema, its calendar and its inputs hold."""
    frame, calendar, target = table.frame, trained.calendar if trained else None, str(layout.target)
    made = _transformed(step, frame, layout.keys, check=not trained) if step else frame
    others = (layout.time, target, *layout.keys, *layout.known)
    past = trained.names_of("past") if trained else [str(name) for name in made if name not in others]
    dataset = series_dataset(
        {target: frame[target]} | {name: made[name] for name in past},
        on_model_clock(table, layout.time, calendar) if calendar else frame[layout.time].to_numpy(),
        series_numbers(frame, layout.keys) if layout.keys else None,
        time=layout.time,
        calendar=calendar,
    )
    dataset = with_zone(with_keys(dataset, frame, layout.keys), table, trained is not None, note)
    refuse_mixed_steps(dataset)
    _note_gaps(dataset, note)
    return replace(dataset, schema=dataset.schema.model_copy(update={"every": layout.every}))


def _note_gaps(dataset: Dataset, note: Callable[[str], None]) -> None:
    _, times, groups = dataset.timeline()
    gaps = np.isnan(dataset.targets)
    if not gaps.any():
        return
    closed = dataset.closed(times[gaps], groups[gaps])
    if closed.any():
        names = dataset.name_series(np.unique(groups[gaps][closed]))
        note(f"Closed at the same times of each week, and forecast as 0 then: {names}.")
    if not closed.all():
        note(f"Gaps: {counted((~closed).sum(), 'step')} with no value, masked and never filled in.")


def _transformed(step: FeatureStep, frame: pd.DataFrame, keys: Sequence[str], check: bool) -> pd.DataFrame:
    """The step sees one series at a time, so that a lag never reaches into another."""
    pieces = [piece for _, piece in frame.groupby(list(keys), sort=False)] if keys else [frame]
    made = transform(step, pieces)
    if check:
        check_rows_stand_alone(step, max(pieces, key=len), made, series=True)
    return made.replace([np.inf, -np.inf], np.nan)
