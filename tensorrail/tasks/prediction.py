"""From a user's file to a table of predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.table import read_table
from tensorrail.data.sources import images, series
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.predictor import Model
from tensorrail.settings.dataset import SeriesSource
from tensorrail.settings.reading import Reading
from tensorrail.tasks.series.encoding import Forecasting
from tensorrail.tasks.series.future import future_table


@dataclass(frozen=True)
class Question:
    path: Path
    reading: Reading
    steps: int | None
    note: Callable[[str], None]


def regress(model: Model, question: Question) -> pd.DataFrame:
    labels, raw = _read_cases(model, question)
    return pd.DataFrame({**labels, "prediction": model.predict(raw)})


def classify(model: Model, question: Question) -> pd.DataFrame:
    labels, raw = _read_cases(model, question)
    classes, chances = model.card.meaning.classes, model.predict(raw)
    columns = {f"probability_{name}": column for name, column in zip(classes, chances.T, strict=True)}
    return pd.DataFrame({**labels, "prediction": np.array(classes)[chances.argmax(axis=1)], **columns})


def forecast(model: Model, question: Question) -> pd.DataFrame:
    meaning, task = model.card.meaning, cast(Forecasting, model.task)
    source = SeriesSource(
        kind="series",
        path=str(question.path),
        time=str(meaning.time),
        target=meaning.target,
        features=meaning.columns[1:],
        group=meaning.group,
        **question.reading.model_dump(),
    )
    dataset = series.load(source, question.path, question.note, known=meaning)
    dataset = replace(dataset, meaning=dataset.meaning.model_copy(update={"scaling": meaning.scaling}))
    _check_history(task, dataset, question.path)
    return future_table(
        task, model.predict, dataset, question.steps or task.window.horizon, model.card.intervals
    )


ANSWERS = {"regression": regress, "classification": classify, "forecasting": forecast}


def answer(model: Model, question: Question) -> pd.DataFrame:
    return ANSWERS[model.card.meaning.task](model.final, question)


def _read_cases(model: Model, question: Question) -> tuple[dict[str, list[str]], np.ndarray]:
    """Columns that say which case is which, and the cases' raw values."""
    meaning, path = model.card.meaning, question.path
    if question.steps:
        raise UserError("--steps is for a series; this model predicts one value for each case")
    if not meaning.columns:
        files = images.find_images(path, question.note) if path.is_dir() else [path]
        names = [file.relative_to(path if path.is_dir() else path.parent).as_posix() for file in files]
        return {"file": names}, images.read_images(files, meaning.shape)
    table = read_table(path, question.reading, meaning.columns, list(meaning.categories), meaning.reading)
    for line in table.notes:
        question.note(line)
    columns = [
        _coded(table.frame[name], meaning.categories.get(name), question.note) for name in meaning.columns
    ]
    return {}, np.stack(columns, axis=1)


def _coded(column: pd.Series, categories: list[str] | None, note: Callable[[str], None]) -> np.ndarray:
    if categories is None:
        if column.dtype.kind != "f" and column.notna().any():
            raise UserError(
                f"{column.name!r} held numbers in training, but has {column.dropna().iloc[0]!r} here"
            )
        return column.to_numpy(float)
    labels = column.astype("str").fillna("")
    known, given = pd.Index(categories), pd.Index(labels)
    if known.str.lower().is_unique:  # Letter case counts only where it tells two categories apart.
        known, given = known.str.lower(), given.str.lower()
    codes = known.get_indexer(given)
    if (unknown := labels[codes < 0]).size:
        note(f"{column.name!r} has unseen values, such as {unknown.iloc[0]!r}, in {unknown.size:,} rows.")
    return codes.astype(float)


def _check_history(task: Forecasting, dataset: Dataset, path: Path) -> None:
    calendar, times, groups = dataset.timeline()
    real, window = ~np.isnan(dataset.targets), task.window
    rows, needed = np.bincount(groups), window.season + 1 if task.meaning.group else window.length
    if rows.max() < needed:
        raise UserError(f"{path} has {rows.max():,} steps of history, and the model needs {needed:,}")
    found = infer_calendar(calendar.show(times[real]), groups[real])
    if real.sum() > 4 * len(rows) and not (
        found.unit == calendar.unit and 0.67 < found.step / calendar.step < 1.5
    ):
        raise UserError(f"the model's series was {calendar.description}, but {path} is {found.description}")
    seen = np.arange(len(times)) >= dataset.bounds()[1] - window.length
    if task.scaling.logarithm and (dataset.targets[seen] <= 0).any():
        raise UserError(
            f"the model works on logarithms, but {task.meaning.target!r} is not positive in {path}"
        )
