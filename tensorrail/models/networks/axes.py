"""Which way round a recurrent layer holds one step's values.

XLA vectorizes along the last axis, so the longer of the batch and the units goes there. The layer's matrix
products follow from that, and from the type of their factors.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tensorrail.models.backend import tf
from tensorrail.models.networks.products import rounded_matrix_gradient, rounded_product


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

    def project(self, values: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
        """A cell's own product with `matrix` [units, new units]. It needs a gradient, so is never rounded."""
        return StepAxes.multiplier(self, matrix)(values)

    def multiplier(self, matrix: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
        """The product with `matrix` [units, new units]. Made before a loop, it transposes only once."""
        if self.unit_axis:
            return lambda values: values @ matrix
        transposed = tf.transpose(matrix)
        return lambda values: transposed @ values

    def back_multiplier(self, matrix: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
        """The product with the transpose of `matrix`."""
        return self.multiplier(tf.transpose(matrix))

    def input_gradients(self, d_gates: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
        """What `back_multiplier` gives, for a whole stack of steps."""
        return tf.einsum(f"t{self._gate_order},gu->t{self.order}", d_gates, tf.transpose(matrix))

    def matrix_gradient(self, fed: tf.Tensor, d_gates: tf.Tensor) -> tf.Tensor:
        """From the stacks of what the matrix multiplied, and of the products' gradients."""
        return tf.einsum(f"t{self.order},t{self._gate_order}->ug", fed, d_gates)

    @property
    def _gate_order(self) -> str:
        return self.order.replace("u", "g")


@dataclass(frozen=True)
class RoundedAxes(StepAxes):
    """For a layer that is large enough for bfloat16 products. They are fastest with the units last."""

    order: str = "bu"

    def multiplier(self, matrix: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
        return lambda values: rounded_product(values, matrix)

    def back_multiplier(self, matrix: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
        return lambda values: rounded_product(values, matrix, transpose_b=True)

    def input_gradients(self, d_gates: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
        return tf.reshape(self.back_multiplier(matrix)(_rows(d_gates)), [*d_gates.shape[:2], -1])

    def matrix_gradient(self, fed: tf.Tensor, d_gates: tf.Tensor) -> tf.Tensor:
        return rounded_matrix_gradient(_rows(fed), _rows(d_gates))


def _rows(steps: tf.Tensor) -> tf.Tensor:
    return tf.reshape(steps, [-1, steps.shape[-1]])
