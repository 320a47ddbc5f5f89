"""Keras's seconds a step, for benchmarks/training.py: `python -m benchmarks.training_keras CASE MODE…`.

A mode is `default`, or `many` (with steps_per_execution) or `xla` (with jit_compile too).
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import keras
import tensorflow as tf

from benchmarks.training_cases import CASES, ROUNDS, Case


def layers(case: Case) -> Iterator[keras.Layer]:
    model = case.model
    penalty = (
        {"kernel_regularizer": keras.regularizers.L2(case.train["l2"] / 2)} if "l2" in case.train else {}
    )
    dropout = [keras.layers.Dropout(model["dropout"])] if "dropout" in model else []
    yield keras.Input(case.input_shape)
    if model["kind"] in ("lstm", "gru"):
        if "input_units" in model:
            yield from (keras.layers.Dense(model["input_units"]), *dropout)
        recurrent = getattr(keras.layers, model["kind"].upper())
        for number, units in enumerate(model["units"], 1):
            yield recurrent(units, return_sequences=case.every_step or number < len(model["units"]))
    else:
        for filters in model.get("filters", []):
            yield keras.layers.Conv2D(
                filters, model["kernel_size"], padding="same", activation="relu", **penalty
            )
            yield keras.layers.MaxPooling2D()
        yield keras.layers.Flatten()
        for units in model["units"]:
            yield from (keras.layers.Dense(units, "relu", **penalty), *dropout)
    yield keras.layers.Dense(case.classes or 1, **penalty)


class Clock(keras.callbacks.Callback):
    """Times epochs from the inside, which leaves out the start and end of `fit`."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds.append(time.perf_counter() - self.start)


def seconds_per_step(case: Case, mode: str) -> float:
    model = keras.Sequential(list(layers(case)))
    model.compile(
        keras.optimizers.get(
            {"class_name": case.train["optimizer"], "config": {"learning_rate": case.train["learning_rate"]}}
        ),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True) if case.classes else "mse",
        steps_per_execution=1 if mode == "default" else case.steps,
        jit_compile={"default": "auto", "many": False, "xla": True}[mode],
    )
    batches = tf.data.Dataset.from_tensor_slices(case.data()).batch(
        case.train["batch_size"], drop_remainder=True
    )
    clock = Clock()
    model.fit(
        batches.cache().repeat(),
        epochs=1 + ROUNDS,
        steps_per_epoch=case.steps,
        shuffle=False,
        verbose=0,
        callbacks=[clock],
    )
    return min(clock.seconds[1:]) / case.steps


if __name__ == "__main__":
    print(*(seconds_per_step(CASES[sys.argv[1]], mode) for mode in sys.argv[2:]))
