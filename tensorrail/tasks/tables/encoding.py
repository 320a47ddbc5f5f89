"""A table's row as a plain network sees it: scaled numbers, flags, the parts of dates and hashed words."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from tensorrail.data.schema import Column
from tensorrail.data.storage.dataset import Dataset, Labels
from tensorrail.data.summaries import COMMON_CATEGORIES
from tensorrail.models.backend import tf
from tensorrail.models.card import Calibration
from tensorrail.models.graph import Raw
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.tasks.encoding import Encoding, TensorFunction
from tensorrail.tasks.tables.categories import category_codes
from tensorrail.tasks.tables.dates import date_parts
from tensorrail.tasks.tables.ngrams import hashed_counts
from tensorrail.tasks.tables.widths import DATE_PARTS

TEXT_WIDTH = 1024


class RowEncoding(Encoding):
    """Raw cases are [rows, inputs] float64. With free text they are a pair: those, and [rows, texts]."""

    def positions(self, *types: str) -> list[int]:
        return [at for at, column in enumerate(self.schema.inputs) if column.type in types]

    @property
    def raw_spec(self) -> Raw:
        values, texts = tf.TensorSpec([None, len(self.schema.inputs)], tf.float64), self.positions("text")
        return (values, tf.TensorSpec([None, len(texts)], tf.string)) if texts else values

    @cached_property
    def input_shape(self) -> tuple[int, ...]:
        widths = {"number": 1, "time": 1 + len(DATE_PARTS), "text": TEXT_WIDTH}
        sizes = [widths.get(each.type) or len(_flagged(each)) for each in self.schema.inputs]
        return (sum(sizes) + len(self.scaling.incomplete),)

    def raw(self, values: np.ndarray, labels: Labels) -> Raw:
        """Values whose codes into `labels` have become codes into the schema's categories, or text again."""
        raw, texts = values.copy() if labels.inputs else values, []
        for position, column in enumerate(self.schema.inputs):
            if column.type == "text":
                texts.append(np.array(labels.inputs[column.name], object)[raw[:, position].astype(int)])
                raw[:, position] = 0
            elif column.categories:
                codes = category_codes(tf.constant(labels.inputs[column.name]), column.categories).numpy()
                raw[:, position] = codes[raw[:, position].astype(int)]
        return raw_cases(raw, texts)

    def with_cells_of(self, raw: Raw, position: int, donors: np.ndarray) -> Raw:
        """A copy of arrays of raw cases, where one input comes from other rows."""
        parts, texts = [part.copy() for part in tf.nest.flatten(raw)], self.positions("text")
        part, column = (parts[1], texts.index(position)) if position in texts else (parts[0], position)
        part[:, column] = part[donors, column]
        return tf.nest.pack_sequence_as(raw, parts)

    def predict(self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        return self.in_batches(answer, self.raw(dataset.values[rows], dataset.labels))

    def cases(self, dataset: Dataset, rows: np.ndarray, with_units: bool = False) -> Cases:
        raw = tf.nest.map_structure(tf.constant, self.raw(dataset.values[rows], dataset.labels))
        targets = tf.constant(self.targets(dataset.targets[rows], with_units))

        def batch(indices: tf.Tensor) -> Batch:
            chosen = tf.nest.map_structure(lambda part: tf.gather(part, indices), raw)
            return self.encode(chosen), tf.gather(targets, indices), None

        return Cases(len(rows), batch)

    @abstractmethod
    def targets(self, targets: np.ndarray, with_units: bool) -> np.ndarray:
        """Targets as the loss wants them."""

    def encode(self, raw: Raw) -> tf.Tensor:
        values, texts = values_and_texts(raw)
        center, scale = self.scaling.inputs.center, self.scaling.inputs.scale
        scaled = tf.cast((values - np.array(center)) / np.array(scale), tf.float32)
        missing = tf.math.is_nan(scaled)
        numbers, numeric = tf.where(missing, 0.0, scaled), self.positions("number", "time")
        pieces = [
            numbers
            if len(numeric) == len(center)
            else tf.gather(numbers, np.array(numeric, np.int32), axis=1)
        ]
        if self.scaling.incomplete:
            pieces.append(tf.cast(tf.gather(missing, self.scaling.incomplete, axis=1), tf.float32))
        for position in self.positions("category"):
            pieces.append(_one_hot(tf.cast(values[:, position], tf.int32), self.schema.inputs[position]))
        if dates := self.positions("time"):
            parts = tf.cast(date_parts(tf.gather(values, dates, axis=1)), tf.float32)
            pieces.append(tf.where(tf.math.is_nan(parts), 0.0, 2 * parts - 1))
        return tf.concat([*pieces, *(hashed_counts(text, TEXT_WIDTH) for text in texts)], axis=1)


def raw_cases(values: np.ndarray, texts: list[np.ndarray]) -> Raw:
    """From [rows, inputs], with 0 in place of free text, and [rows] for each column of that."""
    return (values, np.stack(texts, axis=1)) if texts else values


def values_and_texts(raw: Raw) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """The inverse of `raw_cases`."""
    return (raw[0], tf.unstack(raw[1], axis=1)) if isinstance(raw, tuple) else (raw, [])


def recoding(column: Column, kept: np.ndarray) -> np.ndarray:
    """[categories + 1]: each code's place in `kept`, or −1. The last is for the code −1."""
    places = np.full(len(column.categories) + 1, -1, np.int32)
    places[kept] = np.arange(len(kept))
    return places


def _flagged(column: Column) -> np.ndarray:
    """The codes of the training rows' commonest categories. A model of format 1 kept no others."""
    if column.summary is None:
        return np.arange(len(column.categories))
    shares = np.array(column.summary.shares)
    return np.sort(np.argsort(-shares, kind="stable")[: min(COMMON_CATEGORIES, np.count_nonzero(shares))])


def _one_hot(codes: tf.Tensor, column: Column) -> tf.Tensor:
    places = recoding(column, kept := _flagged(column))
    return tf.one_hot(tf.gather(places, codes % len(places)), len(kept))


class RegressionEncoding(RowEncoding):
    def outputs(self, loss: str) -> int:
        return 1

    def targets(self, targets: np.ndarray, with_units: bool) -> np.ndarray:
        scaler = self.scaling.target
        if with_units:
            return targets[:, None].astype(np.float32)
        targets = np.log(targets) if self.scaling.logarithm else targets
        return ((targets[:, None] - scaler.center) / scaler.scale).astype(np.float32)

    def in_own_units(self, outputs: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return targets, self._unscaled(outputs)

    def answer(self, network: TensorFunction, raw: tf.Tensor) -> tf.Tensor:
        """[cases]"""
        return self._unscaled(tf.cast(network(self.encode(raw))[:, 0], tf.float64))

    def _unscaled(self, outputs: tf.Tensor) -> tf.Tensor:
        values = outputs * self.scaling.target.scale[0] + self.scaling.target.center[0]
        return tf.exp(values) if self.scaling.logarithm else values


class ClassificationEncoding(RowEncoding):
    def outputs(self, loss: str) -> int:
        return 1 if loss == "binary_cross_entropy" else len(self.schema.classes)

    def targets(self, targets: np.ndarray, with_units: bool) -> np.ndarray:
        return targets.astype(np.int32)

    def in_own_units(self, outputs: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return targets, probabilities(outputs)

    def answer(self, network: TensorFunction, raw: tf.Tensor) -> tf.Tensor:
        """[cases, classes]"""
        return probabilities(network(self.encode(raw)))

    def finish(self, blend: tf.Tensor, calibration: Calibration) -> tf.Tensor:
        if calibration.sharpness == 1:
            return blend
        return tf.nn.softmax(calibration.sharpness * tf.math.log(tf.maximum(blend, 1e-15)))


def probabilities(logits: tf.Tensor) -> tf.Tensor:
    """A lone logit is for the second of two classes."""
    return tf.nn.softmax(tf.pad(logits, [[0, 0], [1, 0]]) if logits.shape[-1] == 1 else logits)
