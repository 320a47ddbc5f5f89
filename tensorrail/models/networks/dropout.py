"""Dropout whose masks depend on a key alone, so that a resumed run draws the same ones."""

import math
from collections.abc import Sequence

from tensorrail.models.backend import keras, tf


def scramble(numbers: tf.Tensor) -> tf.Tensor:
    """Map uint32 numbers to ones that look unrelated, by MurmurHash3's finalizer.

    XLA fuses this into its neighbours, and it costs far less to compile and run than TensorFlow's generators.
    """
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        numbers = (numbers ^ tf.bitwise.right_shift(numbers, shift)) * factor
    return numbers ^ tf.bitwise.right_shift(numbers, 16)


def dropout_mask(shape: Sequence[int], rate: float, key: tf.Tensor) -> tf.Tensor:
    """Zeros with probability `rate`, and otherwise the factor that keeps the mean at 1."""
    places = tf.cast(tf.range(math.prod(shape)), tf.uint32)
    kept = scramble(tf.reshape(places, shape) + key) >= int(rate * 2**32)
    return tf.cast(kept, tf.float32) * (1 / (1 - rate))


class Dropout(keras.layers.Layer):
    """Does nothing without a key. With `per_sequence`, all steps of [batch, steps, units] share a mask."""

    def __init__(self, rate: float, name: str, per_sequence: bool = False) -> None:
        super().__init__(name=name)
        self.rate = rate
        self.per_sequence = per_sequence

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape

    def call(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> tf.Tensor:
        if key is None:
            return inputs
        shape = list(inputs.shape)
        if self.per_sequence and len(shape) == 3:
            shape[1] = 1
        return inputs * dropout_mask(shape, self.rate, key)
