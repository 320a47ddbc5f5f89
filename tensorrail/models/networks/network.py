"""What the training loop asks of a network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tensorrail.models.backend import keras, tf

Tensors = Sequence[tf.Tensor]


class ForwardPass(NamedTuple):
    outputs: tf.Tensor
    layers: dict[str, tf.Tensor]  # What TensorBoard shows, by layer name.
    buffers: tuple[tf.Tensor, ...]  # Their new values.
    penalty: tf.Tensor | None = None  # What the layers' own regularizers add to the loss.


class Network(keras.Model):
    """From float32 inputs to logits or linear values.

    Its `weights` are the trainable variables. Its `buffers` are the others: frozen weights, the moving
    statistics of batch normalization, and the states of random generators.

    Attributes:
        case_shape: The shape of one case's inputs.
        architecture: Equal for networks that differ in their weights alone.
        work: The multiplications that one case takes, about.
        cases_are_independent: Whether a batch may be split into shards.
    """

    case_shape: tuple[int, ...]
    architecture: object
    work: int
    cases_are_independent: bool

    @property
    def has_convolutions(self) -> bool:
        return any("Conv" in type(layer).__name__ for layer in self._flatten_layers())

    def arrays(self) -> list[np.ndarray]:
        """Its weights, then its buffers."""
        return [variable.numpy() for variable in (*self.trainable_variables, *self.non_trainable_variables)]

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        """With these values in place of its own. A `key`, a uint32 scalar, means training."""
        raise NotImplementedError
