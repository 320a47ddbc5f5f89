"""The one kind of model: a stack of named layers."""

import math
from collections.abc import Sequence

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.dropout import Dropout, scramble
from tensorrail.models.networks.recurrent import RecurrentLayer


class Network(keras.Model):
    """Dropout is on only when a call is given a `key`, a uint32 scalar that decides the masks.

    Attributes:
        shapes: The shape of one case before the first layer, and after each.
        architecture: Equal for networks that differ in their weights alone.
    """

    def __init__(self, stack: Sequence[keras.Layer], input_shape: tuple[int, ...], architecture: str) -> None:
        super().__init__(name="network")
        self.architecture = architecture
        self.stack = list(stack)
        shapes = [input_shape]
        for layer in stack:
            layer.build((None, *shapes[-1]))
            shapes.append(tuple(layer.compute_output_shape((None, *shapes[-1]))[1:]))
        self.shapes = tuple(shapes)
        self.built = True

    @property
    def work(self) -> int:
        """The multiplications that one case takes, about."""
        total = 0
        for layer, before, after in zip(self.stack, self.shapes, self.shapes[1:], strict=False):
            places = before[0] if isinstance(layer, RecurrentLayer) else math.prod(after[:-1])
            total += places * sum(math.prod(weight.shape) for weight in layer.weights)
        return total

    def call(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> tf.Tensor:
        return self.layer_outputs(inputs, key)[-1]

    def layer_outputs(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> list[tf.Tensor]:
        outputs = [tf.ensure_shape(inputs, (None, *self.shapes[0]))]
        for place, layer in enumerate(self.stack):
            if key is not None and isinstance(layer, Dropout | RecurrentLayer):
                outputs.append(layer(outputs[-1], key=scramble(key + place)))
            else:
                outputs.append(layer(outputs[-1]))
        return outputs[1:]
