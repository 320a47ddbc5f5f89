"""A network with its task and its card: what `models/NAME` holds."""

import hashlib
import math
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from stages.errors import UserError
from stages.networks.backend import keras, tf
from stages.networks.build import build_network
from stages.tasks.card import Card
from stages.tasks.forecasting import Forecasting
from stages.tasks.rows import Classification, Regression
from stages.tasks.task import Task

TASKS: dict[str, Any] = {
    "regression": Regression,
    "classification": Classification,
    "forecasting": Forecasting,
}
CARD, WEIGHTS, REFIT_WEIGHTS = "model.json", "network.weights.h5", "refit.weights.h5"
CHECKSUMS = "SHA256SUMS"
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
        self.network.save_weights(folder / WEIGHTS)
        if self.final is not self:
            self.final.network.save_weights(folder / REFIT_WEIGHTS)
        (folder / CHECKSUMS).write_text(_checksums(folder))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The network is built anew from the card, so nothing stored is ever run."""
        # DVC trusts its cache, so a model damaged there would be checked out as if it were whole.
        if (
            not (folder / CHECKSUMS).is_file()
            or (folder / CHECKSUMS).read_bytes() != _checksums(folder).encode()
        ):
            raise UserError(
                f"the model of {folder.name} is damaged; see 'A damaged model' in docs/pipeline.md"
            )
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


def _checksums(folder: Path) -> str:
    files = [folder / name for name in (CARD, WEIGHTS, REFIT_WEIGHTS) if (folder / name).is_file()]
    return "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
