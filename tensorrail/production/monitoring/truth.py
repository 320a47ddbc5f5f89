"""The true values, as the dataset's source file has them now."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.data.reading.table import read_table
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.production.fetching import require_experiment
from tensorrail.production.monitoring.record import Question
from tensorrail.settings.dataset import SeriesSource, Source, TableSource
from tensorrail.settings.params import dataset_of, parse_dataset, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def source_of(name: str) -> Source:
    require_experiment(name)
    params = read_params(root() / paths.PARAMS)
    return parse_dataset(params, dataset_of(params, name)).source


def located(path: str, setting: str = "source.path") -> Path:
    if not (file := root() / Path(path).expanduser()).exists():
        raise UserError(f"{setting}: {path} does not exist; if DVC tracks it, run `dvc pull`")
    return file


def history(source: SeriesSource) -> Dataset:
    """The target alone."""
    alone: dict[str, Any] = {"features": [], "known": [], "country": None, "transform": None}
    return load_source(source.model_copy(update=alone | {"path": str(located(source.path))}), lambda _: None)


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


def table_values(source: TableSource, question: Question) -> tuple[pd.DataFrame, str | None]:
    """Columns `case`, the ID, and `actual`, from the last labelled row of each ID; and the target's unit."""
    (key,), target = question.keys, question.target
    text, numbers = ([key, target], []) if question.shares else ([key], [target])
    table = read_table(located(source.path), source, [key, target], text, numbers=numbers)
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
