"""Answers for the rows of a table."""

import numpy as np
import pandas as pd

from tensorrail.custom.features import transform
from tensorrail.data.reading.table import Table
from tensorrail.data.schema import Column
from tensorrail.data.sources.columns import input_values
from tensorrail.data.sources.frames import present, read_as
from tensorrail.errors import UserError
from tensorrail.evaluation.decisions import decide
from tensorrail.models.backend import tf
from tensorrail.models.graph import Raw
from tensorrail.settings.reading import Reading
from tensorrail.tasks.prediction import Prediction, Query, Tensors
from tensorrail.tasks.tables.answers import Columns, class_columns, keyed
from tensorrail.tasks.tables.categories import category_codes
from tensorrail.tasks.tables.encoding import RowEncoding
from tensorrail.tasks.tables.intervals import interval_ends

BATCH = 20


class RegressionPrediction(Prediction):
    def answers(self, query: Query) -> pd.DataFrame:
        encoding = self.predictor.encoding
        assert isinstance(encoding, RowEncoding)
        keys = present(
            query.data, [column for column in self.schema.columns if column.role == "key"], query.reading
        )
        table, inputs = self._read(query, keys)
        raw = encoding.raw(
            *input_values({name: inputs[name] for name in self.schema.input_names}, len(inputs))
        )
        self._check_categories(query, inputs, tf.nest.flatten(raw)[0])
        names = {column.name: table.frame[column.name].to_numpy() for column in keys}
        answers = self.columns(encoding.in_batches(self.predictor.answer, raw))
        if isinstance(query.data, pd.DataFrame):
            names |= {name: query.data[name].to_numpy() for name in names if name in query.data}
            return keyed(names, answers).set_axis(query.data.index)
        return keyed({"line": table.frame.index.to_numpy(), **names}, answers)

    def columns(self, answers: np.ndarray) -> Columns:
        return {name: np.asarray(column) for name, column in self.export_outputs(answers).items()}

    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        return {"prediction": answer, **interval_ends(answer, self.predictor.card.calibration.bands)}

    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        """A date is seconds since 1970."""
        return {
            column.name: tf.TensorSpec([None], tf.float64 if column.type in ("number", "time") else tf.string)
            for column in self.schema.inputs
        }

    def export_raw(self, inputs: Tensors) -> Raw:
        columns, texts = [], []
        for column in self.schema.inputs:
            cells = inputs[column.name]
            if column.type == "text":
                texts.append(cells)
                cells = tf.zeros_like(cells, tf.float64)
            columns.append(category_codes(cells, column.categories) if column.categories else cells)
        return (tf.stack(columns, axis=1), tf.stack(texts, axis=1)) if texts else tf.stack(columns, axis=1)

    def _read(self, query: Query, keys: list[Column]) -> tuple[Table, pd.DataFrame]:
        """The data as it was read, and the model's inputs."""
        step, inputs = self.schema.feature_step, self.schema.inputs
        given = present(query.data, step.columns, query.reading) if step else inputs
        table = read_as(query.data, [*given, *keys], query.reading, query.hint)
        query.note(*table.notes)
        if not step:
            query.check(inputs, table.frame, table.units)
            return table, table.frame
        made = transform(step, [table.frame[[column.name for column in given]]])
        frame = read_as(made, inputs, Reading()).frame.set_axis(made.index)
        query.check([column for column in given if column.name not in frame], table.frame, table.units)
        query.check(inputs, frame, table.units)
        return table, frame

    def _check_categories(self, query: Query, frame: pd.DataFrame, raw: np.ndarray) -> None:
        for column, codes in zip(self.schema.inputs, raw.T, strict=True):
            if not column.categories or not len(unseen := frame[column.name][codes < 0].dropna()):
                continue
            found = f"{column.name!r} has unseen values, such as {unseen.iloc[0]!r}, in {len(unseen):,} rows"
            # Where training had many rare values, such as names or places, new ones are to be expected.
            few_kinds = column.summary and sum(share for share in column.summary.shares if share > 0.01) > 0.9
            if few_kinds and len(frame) >= BATCH and len(unseen) > len(frame) / 2 and not query.force:
                raise UserError(query.refusal([found]))
            query.note(f"{found}.")


class ClassificationPrediction(RegressionPrediction):
    def columns(self, answers: np.ndarray) -> Columns:
        return class_columns(self.predictor.card, answers)

    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        codes = decide(answer, self.predictor.card.calibration.decision, tf.experimental.numpy)
        return {
            "prediction": tf.gather(self.schema.classes, codes),
            "probabilities": tf.cast(answer, tf.float32),
        }
