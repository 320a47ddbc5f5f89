"""A series, or many, from a file with one time in each row."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.custom.features import check_rows_stand_alone, transform
from tensorrail.data.reading.cells import counted
from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import Table
from tensorrail.data.schema import FeatureStep, Schema
from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.sources.frames import as_read, feature_step
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import SeriesSource


def load(source: SeriesSource, path: Path, note: Callable[[str], None]) -> Dataset:
    target = source.target.strip().casefold()
    features = [name for name in source.features if name.strip().casefold() != target]
    table = read_series(path, source, source.time, source.target, features, source.group)
    for line in table.notes:
        note(line)
    step = feature_step(source.transform, table.frame, table.units) if source.transform else None
    return as_read(from_table(table, source.time, source.group, step, note), table, step)


def from_table(
    table: Table,
    time: str,
    group: str | None,
    step: FeatureStep | None,
    note: Callable[[str], None],
    trained: Schema | None = None,
) -> Dataset:
    """`table` is from `read_series`. With a model's schema, its calendar and its inputs hold."""
    frame, calendar = table.frame, trained.calendar if trained else None
    target = next(str(name) for name in frame if name not in (time, group))
    times = frame[time].to_numpy()
    if calendar and (times.dtype.kind == "M") == (calendar.unit == "number"):
        raise UserError(
            f"{time!r} must hold {'numbers' if times.dtype.kind == 'M' else 'dates'}, as in training"
        )
    made = _transformed(step, frame, group, check=not trained) if step else frame
    names = trained.input_names if trained else [str(name) for name in made if name not in (time, group)]
    inputs = {target: frame[target]} | {name: made[name] for name in names if name != target}
    dataset = series_dataset(
        inputs, times, frame[group] if group else None, time=time, group=group, calendar=calendar
    )
    if gaps := int(np.isnan(dataset.targets).sum()):
        note(f"Gaps: {counted(gaps, 'step')} with no value, masked and never filled in.")
    return dataset


def _transformed(step: FeatureStep, frame: pd.DataFrame, group: str | None, check: bool) -> pd.DataFrame:
    """The step sees one series at a time, so that a lag never reaches into another."""
    pieces = [piece for _, piece in frame.groupby(group, sort=False)] if group else [frame]
    made = transform(step, pieces)
    if check:
        check_rows_stand_alone(step, max(pieces, key=len), made, series=True)
    return made.replace([np.inf, -np.inf], np.nan)
