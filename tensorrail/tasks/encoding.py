"""The way from raw values to a network, and back to the user's units, as TensorFlow operations."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset, Scaling
from tensorrail.data.storage.windows import Windowing
from tensorrail.models.backend import tf
from tensorrail.models.card import Calibration
from tensorrail.models.graph import Raw
from tensorrail.models.networks.cases import Cases
from tensorrail.tasks.register import TaskStep

TensorFunction = Callable[[tf.Tensor], tf.Tensor]
INPUTS_AT_ONCE = 2**18


class Encoding(TaskStep, ABC):
    """Raw cases are in the data's own units. Answers are too, or are class probabilities."""

    def __init__(self, schema: Schema, scaling: Scaling, windowing: Windowing) -> None:
        self.schema, self.scaling, self.windowing = schema, scaling, windowing

    @property
    @abstractmethod
    def raw_spec(self) -> Raw:
        """A batch of raw cases."""

    @property
    @abstractmethod
    def input_shape(self) -> tuple[int, ...]:
        """One case as a network sees it."""

    @abstractmethod
    def outputs(self, loss: str) -> int:
        """How many values a network gives."""

    @abstractmethod
    def cases(self, dataset: Dataset, rows: np.ndarray, with_units: bool = False) -> Cases:
        """Those rows, ready to train or validate on. `with_units` adds what `in_own_units` needs."""

    @abstractmethod
    def in_own_units(self, outputs: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The actual and the predicted values of a training batch, as the user's own loss takes them."""

    @abstractmethod
    def answer(self, network: TensorFunction, raw: tf.Tensor) -> tf.Tensor:
        """What a network's outputs for raw cases mean."""

    @abstractmethod
    def predict(self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        """The answers for those cases of a dataset."""

    def intervals(self, answer: TensorFunction, dataset: Dataset) -> dict[int, list[float]]:
        """`Calibration.intervals`, from the validation rows."""
        return {}

    def orderly(self, answer: tf.Tensor, raw: tf.Tensor) -> tf.Tensor:
        """A member's answer, held to what is possible."""
        return answer

    def finish(self, blend: tf.Tensor, calibration: Calibration) -> tf.Tensor:
        """From the weighted mean of the members' answers to the model's."""
        return blend

    def point(self, answers: np.ndarray, metric: str | None = None) -> np.ndarray:
        """What a metric judges of finished answers."""
        return answers

    def in_batches(self, answer: TensorFunction, raw: Raw) -> np.ndarray:
        """The answers for any number of raw cases, in bounded memory."""
        return np.concatenate([answer(batch) for batch in self.batches(raw)]).astype(float)

    def batches(self, raw: Raw) -> Iterator[Raw]:
        """Arrays of raw cases, as tensors of a few at a time."""
        parts, size = tf.nest.flatten(raw), self.cases_at_once
        for at in range(0, len(parts[0]), size):
            yield tf.nest.pack_sequence_as(raw, [tf.constant(part[at : at + size]) for part in parts])

    @property
    def cases_at_once(self) -> int:
        return max(1, INPUTS_AT_ONCE // math.prod(self.input_shape))


def encoding_for(schema: Schema, scaling: Scaling, windowing: Windowing) -> Encoding:
    if windowing.quantiles:
        from tensorrail.tasks.series.quantile_encoding import QuantileForecasting

        return QuantileForecasting(schema, scaling, windowing)
    return Encoding.of(schema.task)(schema, scaling, windowing)
