"""Which way round a recurrent layer holds one step's values.

XLA vectorizes along the last axis, so the longer of the batch and the units goes there.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tensorrail.models.backend import tf


@dataclass(frozen=True)
class StepAxes:
    """`order` is "bu" for [batch, units] or "ub" for [units, batch]."""

    order: str

    @classmethod
    def suiting(cls, batch: int | None, units: int) -> "StepAxes":
        return cls("ub" if batch is not None and batch > units else "bu")

    @property
    def unit_axis(self) -> int:
        return self.order.index("u")

    def by_step(self, sequences: tf.Tensor) -> tf.Tensor:
        """From [batch, steps, units] to a stack of steps with these axes."""
        return tf.transpose(sequences, ["btu".index(axis) for axis in "t" + self.order])

    def by_case(self, steps: tf.Tensor) -> tf.Tensor:
        """The reverse of `by_step`."""
        return tf.transpose(steps, [("t" + self.order).index(axis) for axis in "btu"])

    def zeros(self, batch: tf.Tensor, units: int) -> tf.Tensor:
        return tf.zeros([batch, units] if self.unit_axis else [units, batch])

    def scale(self, values: tf.Tensor, factors: tf.Tensor) -> tf.Tensor:
        """Multiply each unit by its factor."""
        return values * tf.expand_dims(factors, 1 - self.unit_axis)

    def multiplier(self, matrix: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
        """The product with `matrix` [units, new units]. Made before a loop, it transposes only once."""
        if self.unit_axis:
            return lambda values: values @ matrix
        transposed = tf.transpose(matrix)
        return lambda values: transposed @ values
