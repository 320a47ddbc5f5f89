"""From a user's file or frame to a table of answers; and the same way in TensorFlow, for an export."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from tensorrail.data.schema import Column
from tensorrail.errors import UserError
from tensorrail.evaluation.novelty import compare_with_training
from tensorrail.models.backend import tf
from tensorrail.models.predictor import Predictor
from tensorrail.settings.params import explain
from tensorrail.settings.reading import Reading
from tensorrail.settings.window import MAX_STEPS
from tensorrail.tasks.register import TaskStep

FORMATS = ("decimal", "date_order")
Tensors = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Query:
    """`reading` holds for the data. `hint`, the training file's, settles only what the data leaves open."""

    data: Path | pd.DataFrame
    reading: Reading
    hint: Reading
    steps: int | None
    force: bool
    future: Path | pd.DataFrame | None = None  # A series' known columns, for the steps to come.

    @property
    def name(self) -> str:
        return str(self.data) if isinstance(self.data, Path) else "the frame"

    def note(self, *lines: str) -> None:
        for line in lines:
            print(line, file=sys.stderr)

    def check(self, columns: list[Column], frame: pd.DataFrame, units: dict[str, str]) -> None:
        """Note the columns that are unlike the training data, and refuse those that are far from it."""
        notes, objections = compare_with_training(columns, frame, units)
        if objections and not self.force:
            raise UserError(self.refusal(objections))
        self.note(*(f"{line}." for line in (*objections, *notes)))

    def refusal(self, objections: list[str]) -> str:
        return (
            f"{self.name} is unlike the training data: {'; '.join(objections)}. "
            "Mend it, or predict anyway with --force (in Python, force=True)"
        )


class Prediction(TaskStep, ABC):
    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.schema = predictor, predictor.schema

    @abstractmethod
    def answers(self, query: Query) -> pd.DataFrame:
        """With the columns, or the index, that say which case is which."""

    @abstractmethod
    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        """By the user's column names."""

    @abstractmethod
    def export_raw(self, inputs: Tensors) -> tf.Tensor:
        """Those inputs as raw cases."""

    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        return {"prediction": answer}


def predict(
    predictor: Predictor,
    data: str | Path | pd.DataFrame,
    steps: int | None,
    force: bool,
    changes: dict[str, Any],
) -> pd.DataFrame:
    data, future = _located(data), changes.pop("future", None)
    if future is not None and not predictor.schema.calendar:
        raise UserError("--future is for a series; this model predicts one value for each case")
    if steps is not None and not predictor.schema.calendar:
        raise UserError("--steps is for a series; this model predicts one value for each case")
    if steps is not None and not 0 < steps <= MAX_STEPS:
        raise UserError(f"steps must be from 1 to {MAX_STEPS:,}, found {steps}")
    trained = {key: value for key, value in predictor.schema.reading.items() if key in Reading.model_fields}
    try:
        reading = Reading(**{key: value for key, value in trained.items() if key not in FORMATS} | changes)
    except ValidationError as failure:
        error = failure.errors()[0]
        raise UserError(": ".join([*map(str, error["loc"]), explain(error)])) from None
    query = Query(
        data, reading, Reading(**trained), steps, force, None if future is None else _located(future)
    )
    return Prediction.of(predictor.schema.task)(predictor).answers(query)


def _located(data: object) -> Path | pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if not isinstance(data, str | Path):
        raise UserError(f"the data should be a DataFrame or a path, found {type(data).__name__}")
    if not (path := Path(data).expanduser()).exists():
        raise UserError(f"{path} does not exist")
    return path
