"""What a network learns from, or is scored on."""

from collections.abc import Callable
from dataclasses import dataclass

from tensorrail.models.backend import tf

Batch = tuple[tf.Tensor, tf.Tensor, tf.Tensor | None]


@dataclass(frozen=True)
class Cases:
    """Numbered cases, made on demand so that overlapping windows take no memory.

    Attributes:
        count: How many there are.
        batch: Turns any number of int32 indices in [0, count) into inputs, targets and weights, with
            TensorFlow operations alone. Inputs are float32. Targets are float32 in the shape of the
            network's output, or int32 class codes [batch]. Weights are None or have the targets' shape.
    """

    count: int
    batch: Callable[[tf.Tensor], Batch]
