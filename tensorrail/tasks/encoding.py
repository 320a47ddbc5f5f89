"""The interface of a task: the way from raw values to a network, and back to the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card
from tensorrail.models.networks.cases import Cases

Predict = Callable[[np.ndarray], np.ndarray]


class Task(ABC):
    """Training, scoring, `predict` and `export` share these operations, so they cannot disagree."""

    every_step = False

    def __init__(self, card: Card) -> None:
        self.card, self.meaning, self.scaling = card, card.meaning, card.meaning.scaling

    @property
    @abstractmethod
    def raw_spec(self) -> tf.TensorSpec:
        """A batch of cases in the data's own units."""

    @property
    @abstractmethod
    def input_shape(self) -> tuple[int, ...]:
        """One case as the network sees it."""

    @property
    @abstractmethod
    def outputs(self) -> int:
        """How many values the network gives."""

    @abstractmethod
    def cases(self, dataset: Dataset, rows: np.ndarray) -> Cases:
        """Those rows, ready to train or validate on."""

    @abstractmethod
    def answer(self, network: keras.Model, raw: tf.Tensor) -> tf.Tensor:
        """Predictions in the data's own units, or class probabilities."""

    def calibrate(self, predict: Predict, dataset: Dataset) -> dict[int, list[float]]:
        """`Card.intervals`, from the validation rows."""
        return {}
