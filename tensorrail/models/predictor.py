"""A network with its task and its card: what `models/NAME` holds."""

import math
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from tensorrail.data.storage.checksums import seal, verify
from tensorrail.errors import UserError
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card
from tensorrail.models.networks.build import build_network
from tensorrail.tasks.encoding import Task
from tensorrail.tasks.series.encoding import Forecasting
from tensorrail.tasks.tables.encoding import Classification, Regression

TASKS: dict[str, Any] = {
    "regression": Regression,
    "classification": Classification,
    "forecasting": Forecasting,
}
CARD, WEIGHTS, REFIT_WEIGHTS = "model.json", "network.weights.h5", "refit.weights.h5"
INPUTS_AT_ONCE = 2**18


class Model:
    """`network` is the one that is scored. `final` predicts: the same model, or its refit on all rows."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.task: Task = TASKS[card.meaning.task](card)
        self.network: keras.Model = build_network(
            card.model, self.task.input_shape, self.task.outputs, self.task.every_step, card.train.seed
        )

    @cached_property
    def final(self) -> "Model":
        return Model(self.card) if self.card.train.refit else self

    def answer(self, raw: tf.Tensor) -> tf.Tensor:
        return self.task.answer(self.network, raw)

    def predict(self, raw: np.ndarray) -> np.ndarray:
        """`Task.answer` for any number of raw cases."""
        size = max(1, INPUTS_AT_ONCE // math.prod(self.task.input_shape))
        pieces = [self._traced(tf.constant(raw[start : start + size])) for start in range(0, len(raw), size)]
        return np.concatenate(pieces).astype(float)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.card.write(folder / CARD)
        # h5py answers a full disk with a screen of tracebacks. A weight takes 4 bytes, in up to two files.
        if shutil.disk_usage(folder).free < 8 * self.network.count_params() + 2**20:
            raise UserError("there is no room on the disk for the model; free some and run again")
        self.network.save_weights(folder / WEIGHTS)
        if self.final is not self:
            self.final.network.save_weights(folder / REFIT_WEIGHTS)
        seal(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The network is built anew from the card, so nothing stored is ever run."""
        verify(folder)
        try:
            model = cls(Card.read(folder / CARD))
        except ValidationError as error:
            raise UserError(
                f"the model of {folder.name} was saved by other code; use that of its commit"
            ) from error
        model.network.load_weights(folder / WEIGHTS)
        if model.final is not model:
            model.final.network.load_weights(folder / REFIT_WEIGHTS)
        return model

    @cached_property
    def _traced(self) -> Any:
        return tf.function(self.answer, autograph=False).get_concrete_function(self.task.raw_spec)
