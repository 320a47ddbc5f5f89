"""The two tasks in which each row, or each image, is a case."""

from abc import abstractmethod

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.tasks.encoding import Task


class RowTask(Task):
    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, *self.meaning.shape], tf.float64 if self.meaning.columns else tf.uint8)

    @property
    def input_shape(self) -> tuple[int, ...]:
        one_hot = sum(len(labels) - 1 for labels in self.meaning.categories.values())
        *image, width = self.meaning.shape
        return (*image, width + one_hot + len(self.scaling.incomplete))

    def cases(self, dataset: Dataset, rows: np.ndarray) -> Cases:
        values, targets = tf.constant(dataset.values[rows]), tf.constant(self.targets(dataset.targets[rows]))

        def batch(indices: tf.Tensor) -> Batch:
            return self.encode(tf.gather(values, indices)), tf.gather(targets, indices), None

        return Cases(len(rows), batch)

    @abstractmethod
    def targets(self, targets: np.ndarray) -> np.ndarray:
        """Targets as the loss wants them."""

    def encode(self, raw: tf.Tensor) -> tf.Tensor:
        """Scaled pixels; or scaled numbers, then flags for missing ones, then one-hot categories."""
        center, scale = self.scaling.inputs.center, self.scaling.inputs.scale
        if not self.meaning.columns:
            return (tf.cast(raw, tf.float32) - center[0]) / scale[0]
        scaled = tf.cast((raw - np.array(center)) / np.array(scale), tf.float32)
        missing = tf.math.is_nan(scaled)
        text = {
            self.meaning.columns.index(name): len(labels) for name, labels in self.meaning.categories.items()
        }
        numbers = tf.where(missing, 0.0, scaled)
        if text:
            numeric = [position for position in range(len(center)) if position not in text]
            numbers = tf.gather(numbers, np.array(numeric, np.int32), axis=1)
        pieces = [numbers]
        if self.scaling.incomplete:
            pieces.append(tf.cast(tf.gather(missing, self.scaling.incomplete, axis=1), tf.float32))
        pieces += [tf.one_hot(tf.cast(raw[:, position], tf.int32), size) for position, size in text.items()]
        return tf.concat(pieces, axis=1)


class Regression(RowTask):
    outputs = 1

    def targets(self, targets: np.ndarray) -> np.ndarray:
        scaler = self.scaling.target
        targets = np.log(targets) if self.scaling.logarithm else targets
        return ((targets[:, None] - scaler.center) / scaler.scale).astype(np.float32)

    def answer(self, network: keras.Model, raw: tf.Tensor) -> tf.Tensor:
        """[cases]"""
        scaler = self.scaling.target
        scaled = tf.cast(network(self.encode(raw), training=False)[:, 0], tf.float64)
        values = scaled * scaler.scale[0] + scaler.center[0]
        return tf.exp(values) if self.scaling.logarithm else values


class Classification(RowTask):
    @property
    def outputs(self) -> int:
        return 1 if self.card.loss == "binary_cross_entropy" else len(self.meaning.classes)

    def targets(self, targets: np.ndarray) -> np.ndarray:
        return targets.astype(np.int32)

    def answer(self, network: keras.Model, raw: tf.Tensor) -> tf.Tensor:
        """[cases, classes]"""
        logits = network(self.encode(raw), training=False)
        return tf.nn.softmax(tf.pad(logits, [[0, 0], [1, 0]]) if self.outputs == 1 else logits)
