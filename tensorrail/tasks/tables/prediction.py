"""Answers for the rows of a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.reading.columns import for_pandas
from tensorrail.data.reading.typed import Piece
from tensorrail.evaluation.decisions import decide
from tensorrail.models.backend import tf
from tensorrail.models.card import Card
from tensorrail.models.graph import Raw
from tensorrail.models.predictor import Predictor
from tensorrail.tasks.prediction import Prediction, Query, Tensors
from tensorrail.tasks.tables.answers import Columns, class_columns, keyed, keyed_columns
from tensorrail.tasks.tables.categories import category_codes
from tensorrail.tasks.tables.intervals import interval_ends
from tensorrail.tasks.tables.new_rows import NewRows


class RegressionPrediction(Prediction):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self._rows, self._run = NewRows(self.schema), self._outputs

    def answers(self, query: Query) -> pd.DataFrame:
        frames = [frame for frame, _ in self.pieces(query)]
        return pd.concat(frames, ignore_index=True) if frames[1:] else frames[0]

    def pieces(self, query: Query) -> Iterator[tuple[pd.DataFrame, float]]:
        for piece, keys, answers in self._answered(query):
            keys = {name: for_pandas(cells) for name, cells in keys.items()}
            if isinstance(query.data, pd.DataFrame):
                keys |= {name: query.data[name].to_numpy() for name in keys if name in query.data}
                yield keyed(keys, answers).set_axis(query.data.index), piece.done
            else:
                yield keyed({"line": piece.lines, **keys}, answers), piece.done

    def arrays(self, query: Query) -> Iterator[Columns]:
        return (
            keyed_columns({"line": piece.lines, **keys}, each) for piece, keys, each in self._answered(query)
        )

    def warm_up(self) -> None:
        """One traced call then takes the place of an eager one for each member and each later step."""
        spec = self.predictor.encoding.raw_spec
        self._run = tf.function(self._outputs, autograph=False).get_concrete_function(spec)
        self._run(self.blank_case())

    def blank_answers(self) -> pd.DataFrame:
        keys = {"line": np.array([1])} | dict.fromkeys(self.schema.names_of("key"), np.array([""]))
        outputs = {name: each.numpy() for name, each in self._run(self.blank_case()).items()}
        return keyed(keys, self._named(outputs))[:0]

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

    def _answered(self, query: Query) -> Iterator[tuple[Piece, dict[str, Any], Columns]]:
        """Each piece with its keys and its answers."""
        for piece, raw in self._rows.read(query):
            keys = {
                name: piece.columns[name] for name in self.schema.names_of("key") if name in piece.columns
            }
            batches = [self._run(batch) for batch in self.predictor.encoding.batches(raw)]
            outputs = {name: np.concatenate([each[name].numpy() for each in batches]) for name in batches[0]}
            yield piece, keys, self._named(outputs)

    def _outputs(self, raw: Raw) -> Tensors:
        """All of the answer that TensorFlow computes."""
        return self.export_outputs(self.predictor.answer(raw))

    def _named(self, outputs: Columns) -> Columns:
        return outputs


class ClassificationPrediction(RegressionPrediction):
    def export_outputs(self, answer: tf.Tensor) -> Tensors:
        return class_outputs(self.predictor.card, answer)

    def _outputs(self, raw: Raw) -> Tensors:
        return {"probabilities": self.predictor.answer(raw)}

    def _named(self, outputs: Columns) -> Columns:
        return class_columns(self.predictor.card, outputs["probabilities"])


def class_outputs(card: Card, probabilities: tf.Tensor) -> Tensors:
    codes = decide(probabilities, card.calibration.decision, tf.experimental.numpy)
    return {
        "prediction": tf.gather(card.schema.classes, codes),
        "probabilities": tf.cast(probabilities, tf.float32),
    }
