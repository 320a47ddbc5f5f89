"""An image as a network sees it. It stays one byte a value until its batch is made."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.backend import THREADS, tf
from tensorrail.tasks.encoding import TensorFunction
from tensorrail.tasks.tables.encoding import ClassificationEncoding


class ImageClassificationEncoding(ClassificationEncoding):
    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, *self.input_shape], tf.uint8)

    @property
    def input_shape(self) -> tuple[int, ...]:
        return tuple(self.schema.image_shape)

    def encode(self, raw: tf.Tensor) -> tf.Tensor:
        return (tf.cast(raw, tf.float32) - self.scaling.inputs.center[0]) / self.scaling.inputs.scale[0]

    def predict(self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        return self.side_by_side(answer, lambda batch: dataset.values[rows[batch]], len(rows))

    def side_by_side(
        self, answer: TensorFunction, images: Callable[[slice], np.ndarray], count: int
    ) -> np.ndarray:
        """The answers for `count` images. Each core fetches and answers one batch at a time."""

        def of_batch(start: int) -> np.ndarray:
            return np.asarray(answer(tf.constant(images(slice(start, start + self.cases_at_once)))), float)

        first = of_batch(0)  # It loads the graph, which the threads then share.
        with ThreadPoolExecutor(THREADS) as pool:
            return np.concatenate([first, *pool.map(of_batch, range(len(first), count, self.cases_at_once))])
