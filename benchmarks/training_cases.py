"""The models that the training benchmark times, in the words of params.yaml."""

from typing import Any, NamedTuple

import numpy as np

ROUNDS = 3


class Case(NamedTuple):
    """A round is `steps` long. `classes` is 0 for a regression with one output and squared error."""

    steps: int
    model: dict[str, Any]
    train: dict[str, Any]
    input_shape: tuple[int, ...]
    classes: int = 0
    every_step: bool = False

    def data(self) -> tuple[np.ndarray, np.ndarray]:
        """Random inputs and targets for one round: the values don't change the work."""
        random = np.random.default_rng(0)
        count = self.steps * self.train["batch_size"]
        inputs = random.random((count, *self.input_shape), dtype=np.float32)
        if self.classes:
            return inputs, random.integers(self.classes, size=count, dtype=np.int32)
        steps = self.input_shape[:1] if self.every_step else ()
        return inputs, random.random((count, *steps, 1), dtype=np.float32)


def _adam(batch_size: int) -> dict[str, Any]:
    return {"optimizer": "adam", "learning_rate": 1e-3, "batch_size": batch_size}


CASES = {
    "sum_deep": Case(1000, {"kind": "dense", "units": [10, 10, 10]}, _adam(8) | {"l2": 1e-3}, (2,)),
    "sine_lstm": Case(
        200,
        {"kind": "lstm", "units": [30, 30]},
        {"optimizer": "adagrad", "learning_rate": 0.1, "batch_size": 32},
        (10, 1),
    ),
    "stock_lstm": Case(
        200, {"kind": "lstm", "input_units": 10, "units": [10]}, _adam(60), (20, 1), every_step=True
    ),
    "mnist_lstm": Case(
        20, {"kind": "lstm", "input_units": 128, "dropout": 0.5, "units": [128]}, _adam(100), (28, 28), 10
    ),
    "mnist_lenet": Case(
        10,
        {"kind": "convolutional", "filters": [32, 64], "kernel_size": 5, "units": [512], "dropout": 0.5},
        _adam(100) | {"l2": 1e-4},
        (28, 28, 1),
        10,
    ),
    # Sizes that no recipe has.
    "gru_64": Case(100, {"kind": "gru", "units": [64]}, _adam(32), (20, 4)),
    "lstm_64": Case(100, {"kind": "lstm", "units": [64]}, _adam(64), (20, 4)),
    "lstm_256": Case(25, {"kind": "lstm", "units": [256]}, _adam(32), (20, 4)),
    "window_100": Case(50, {"kind": "lstm", "units": [32]}, _adam(32), (100, 1)),
    "batch_16": Case(200, {"kind": "lstm", "units": [32]}, _adam(16), (20, 1)),
    "batch_512": Case(40, {"kind": "lstm", "units": [32]}, _adam(512), (20, 1)),
    "dense_256": Case(100, {"kind": "dense", "units": [256, 256]}, _adam(512), (168,)),
}
