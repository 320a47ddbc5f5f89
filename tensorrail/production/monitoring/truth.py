"""The true values, as a file of the dataset's source has them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.changes import load_copy
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.data.reading.table import read_table
from tensorrail.data.storage.dataset import Dataset
from tensorrail.orchestration.dvc_internals import content_md5
from tensorrail.production.monitoring.record import Question
from tensorrail.settings.dataset import SeriesSource, Source, TableSource

Read = TypeVar("Read")
_last_read: dict[str, Any] = {}


def values(
    source: SeriesSource | TableSource, file: Path, question: Question
) -> tuple[pd.DataFrame, str | None]:
    """The question's `case_columns` and `actual`; and the target's unit."""
    if isinstance(source, TableSource):
        return _read_once(_table_values, source, file, question)
    dataset = history(source, file)
    return series_values(dataset).drop(columns="shown"), dataset.schema.target.unit


def history(source: SeriesSource, file: Path) -> Dataset:
    """A series' target, without its other columns."""
    alone: dict[str, Any] = {"features": [], "known": [], "country": None, "transform": None}
    return _read_once(load_copy, source.model_copy(update=alone), file)


def _read_once(read: Callable[..., Read], source: Source, file: Path, *arguments: Any) -> Read:
    """A round asks for the same file to keep true values, to predict, to score and to report."""
    key = repr((read, source, content_md5(file), arguments))
    if key not in _last_read:
        _last_read.clear()
        _last_read[key] = read(source, file, *arguments)
    return _last_read[key]


def moments(shown: Any) -> np.ndarray:
    """Times as a file has them, as numbers that agree whatever calendar they were read by."""
    times = pd.Series(shown)
    if isinstance(times.dtype, pd.DatetimeTZDtype):
        times = times.dt.tz_convert(None)
    return as_numbers(times.to_numpy()).astype(float)


def series_values(dataset: Dataset) -> pd.DataFrame:
    """Columns: `case`, the series' name; `time`, as a number; `shown`, as the file has it; and `actual`."""
    (calendar, times, groups), known = dataset.timeline(), ~np.isnan(dataset.targets)
    names = pd.array(dataset.labels.groups, "str").take(groups[known])
    shown = calendar.show(times[known])
    return pd.DataFrame(
        {"case": names, "time": moments(shown), "shown": shown, "actual": dataset.targets[known]}
    )


def _table_values(source: TableSource, file: Path, question: Question) -> tuple[pd.DataFrame, str | None]:
    """From the last labelled row of each ID."""
    (key,), target = question.keys, question.target
    text, numbers = ([key, target], []) if question.shares else ([key], [target])
    table = read_table(file, source, [key, target], text, numbers=numbers)
    frame = table.frame.dropna()
    actual = as_classes(frame[target], question) if question.shares else frame[target]
    found = pd.DataFrame({"case": without_point_zero(frame[key]), "actual": actual})
    return found.drop_duplicates("case", keep="last"), table.units.get(target)


def as_classes(labels: pd.Series, question: Question) -> pd.Series:
    """In the model's spelling, where they differ from one of its classes by letter case alone."""
    own = {name.casefold(): name for name in question.shares}
    labels = without_point_zero(labels)
    spelled = {
        each: each if each in question.shares else own.get(each.casefold(), each) for each in set(labels)
    }
    return labels.map(spelled).astype("str")
