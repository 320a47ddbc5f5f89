"""From a user's file or frame to a table of answers; and the same way in TensorFlow, for an export."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from tensorrail.data.reading.cells import CellError, Cells
from tensorrail.data.reading.files import Source, name_of
from tensorrail.data.schema import Column
from tensorrail.errors import UserError
from tensorrail.evaluation.novelty import Finding, compare_with_training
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

    data: Source
    reading: Reading
    hint: Reading
    steps: int | None
    force: bool
    future: Source | None = None  # A series' known columns, for the steps to come.
    notes: list[str] | None = None  # Where notes are kept. Without it they are printed.

    @property
    def name(self) -> str:
        return name_of(self.data)

    def note(self, *lines: str) -> None:
        if self.notes is not None:
            self.notes.extend(lines)
        elif lines:
            print(*lines, sep="\n", file=sys.stderr)

    def check(self, columns: list[Column], frame: pd.DataFrame, units: dict[str, str]) -> None:
        self.judge(compare_with_training(columns, frame, units))

    def judge(self, findings: list[Finding]) -> None:
        """Note the columns that are unlike the training data, and refuse those that are far from it."""
        if (objections := [each for each in findings if each.objection]) and not self.force:
            message = self.refusal([each.text for each in objections])
            raise CellError(message, objections[0].column, objections[0].line)
        self.note(*(f"{each.text}." for each in findings))

    def refusal(self, objections: list[str]) -> str:
        return (
            f"{self.name} is unlike the training data: {'; '.join(objections)}. "
            "Mend it, or predict anyway with --force (in Python or a request's URL, force=True)"
        )


class Prediction(TaskStep, ABC):
    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.schema = predictor, predictor.schema

    @property
    def given(self) -> list[Column]:
        """The columns that it reads of the user's data."""
        step, columns = self.schema.feature_step, self.schema.columns
        inputs = step.columns if step else [column for column in columns if column.role == "known"]
        return [*(column for column in columns if column.role == "key"), *inputs]

    @abstractmethod
    def blank_answers(self) -> pd.DataFrame:
        """The columns of `answers`, with no rows."""

    @abstractmethod
    def answers(self, query: Query) -> pd.DataFrame:
        """With the columns, or the index, that say which case is which."""

    def pieces(self, query: Query) -> Iterator[tuple[pd.DataFrame, float]]:
        """The same in bounded memory, each with the share that is done. A refusal may follow any piece."""
        yield self.answers(query), 1.0

    def arrays(self, query: Query) -> Iterator[Mapping[str, Any]]:
        """The columns of those pieces, for a caller that has no use for a frame."""
        for frame, _ in self.pieces(query):
            yield {str(name): column for name, column in frame.items()}

    def warm_up(self) -> None:
        """Get ready for many small queries."""
        self.predictor.answer(self.blank_case())

    def blank_case(self) -> Any:
        """One raw case of zeros."""
        spec = self.predictor.encoding.raw_spec
        return tf.nest.map_structure(lambda each: tf.zeros([1, *each.shape[1:]], each.dtype), spec)

    @abstractmethod
    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        """By the user's column names."""

    @abstractmethod
    def export_raw(self, inputs: Tensors) -> tf.Tensor:
        """Those inputs as raw cases."""

    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        return {"prediction": answer}

    def export_answers(self, inputs: Tensors) -> Tensors:
        return self.export_outputs(self.predictor.answer(self.export_raw(inputs)))


def predict(
    predictor: Predictor,
    data: str | Path | pd.DataFrame,
    steps: int | None,
    force: bool,
    changes: dict[str, Any],
) -> pd.DataFrame:
    query = new_query(predictor, data, steps, force, changes)
    return Prediction.of(predictor.schema.task)(predictor).answers(query)


def new_query(
    predictor: Predictor, data: str | Source, steps: int | None, force: bool, changes: dict[str, Any]
) -> Query:
    """`changes` holds reading settings, and perhaps `future`."""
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
    if "missing" in changes:  # A column's own codes hold whatever else the file writes for missing.
        own = [entry for entry in trained.get("missing", ()) if "=" in entry]
        reading = reading.model_copy(update={"missing": [*own, *reading.missing]})
    return Query(
        data, reading, Reading(**trained), steps, force, None if future is None else _located(future)
    )


def _located(data: object) -> Source:
    if isinstance(data, pd.DataFrame | Cells):
        return data
    if not isinstance(data, str | Path):
        raise UserError(f"the data should be a DataFrame or a path, found {type(data).__name__}")
    if not (path := Path(data).expanduser()).exists():
        raise UserError(f"{path} does not exist")
    return path
