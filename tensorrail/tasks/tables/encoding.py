"""A table's row as a network sees it: scaled numbers, flags for missing ones, then one-hot categories."""

from abc import abstractmethod

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Labels
from tensorrail.models.backend import tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.tasks.encoding import Encoding, TensorFunction
from tensorrail.tasks.tables.categories import category_codes


class RowEncoding(Encoding):
    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, len(self.schema.inputs)], tf.float64)

    @property
    def input_shape(self) -> tuple[int, ...]:
        widths = [len(column.categories) or 1 for column in self.schema.inputs]
        return (sum(widths) + len(self.scaling.incomplete),)

    def raw(self, values: np.ndarray, labels: Labels) -> np.ndarray:
        """Values whose codes into `labels` have become codes into the schema's categories."""
        raw = values.copy() if labels.inputs else values
        for position, column in enumerate(self.schema.inputs):
            if column.categories:
                codes = category_codes(tf.constant(labels.inputs[column.name]), column.categories).numpy()
                raw[:, position] = codes[raw[:, position].astype(int)]
        return raw

    def predict(self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        return self.in_batches(answer, self.raw(dataset.values[rows], dataset.labels))

    def cases(self, dataset: Dataset, rows: np.ndarray, with_units: bool = False) -> Cases:
        values = tf.constant(self.raw(dataset.values[rows], dataset.labels))
        targets = tf.constant(self.targets(dataset.targets[rows], with_units))

        def batch(indices: tf.Tensor) -> Batch:
            return self.encode(tf.gather(values, indices)), tf.gather(targets, indices), None

        return Cases(len(rows), batch)

    @abstractmethod
    def targets(self, targets: np.ndarray, with_units: bool) -> np.ndarray:
        """Targets as the loss wants them."""

    def encode(self, raw: tf.Tensor) -> tf.Tensor:
        center, scale = self.scaling.inputs.center, self.scaling.inputs.scale
        scaled = tf.cast((raw - np.array(center)) / np.array(scale), tf.float32)
        missing = tf.math.is_nan(scaled)
        text = {
            at: len(column.categories) for at, column in enumerate(self.schema.inputs) if column.categories
        }
        numbers = tf.where(missing, 0.0, scaled)
        if text:
            numeric = [position for position in range(len(center)) if position not in text]
            numbers = tf.gather(numbers, np.array(numeric, np.int32), axis=1)
        pieces = [numbers]
        if self.scaling.incomplete:
            pieces.append(tf.cast(tf.gather(missing, self.scaling.incomplete, axis=1), tf.float32))
        codes = tf.unstack(tf.cast(tf.gather(raw, list(text), axis=1), tf.int32), axis=1) if text else []
        pieces += [tf.one_hot(column, size) for column, size in zip(codes, text.values(), strict=True)]
        return tf.concat(pieces, axis=1)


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
        return targets, _probabilities(outputs)

    def answer(self, network: TensorFunction, raw: tf.Tensor) -> tf.Tensor:
        """[cases, classes]"""
        return _probabilities(network(self.encode(raw)))


def _probabilities(logits: tf.Tensor) -> tf.Tensor:
    """A lone logit is for the second of two classes."""
    return tf.nn.softmax(tf.pad(logits, [[0, 0], [1, 0]]) if logits.shape[-1] == 1 else logits)
