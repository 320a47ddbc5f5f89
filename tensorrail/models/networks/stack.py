"""The built-in networks: each is a stack of named layers."""

import math
from collections.abc import Sequence

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.dropout import Dropout, scramble
from tensorrail.models.networks.network import ForwardPass, Network, Tensors
from tensorrail.models.networks.recurrent import RecurrentLayer


class LayerStack(Network):
    """Dropout is on only when a call is given a `key`, which decides the masks."""

    cases_are_independent = True

    def __init__(self, stack: Sequence[keras.Layer], input_shape: tuple[int, ...], architecture: str) -> None:
        super().__init__(name="network")
        self.case_shape, self.architecture, self.work = input_shape, architecture, 0
        self.stack = list(stack)
        before = input_shape
        for layer in stack:
            layer.build((None, *before))
            after = tuple(layer.compute_output_shape((None, *before))[1:])
            places = before[0] if isinstance(layer, RecurrentLayer) else math.prod(after[:-1])
            self.work += places * sum(math.prod(weight.shape) for weight in layer.weights)
            before = after
        self.built = True

    def call(self, inputs: tf.Tensor, key: tf.Tensor | None = None) -> tf.Tensor:
        return self._layer_outputs(inputs, key)["output"]

    def forward(
        self, weights: Tensors, buffers: Tensors, inputs: tf.Tensor, key: tf.Tensor | None = None
    ) -> ForwardPass:
        with keras.StatelessScope(list(zip(self.weights, weights, strict=True))):
            layers = self._layer_outputs(inputs, key)
        return ForwardPass(layers["output"], layers, ())

    def _layer_outputs(self, inputs: tf.Tensor, key: tf.Tensor | None) -> dict[str, tf.Tensor]:
        values, outputs = tf.ensure_shape(inputs, (None, *self.case_shape)), {}
        for place, layer in enumerate(self.stack):
            if key is not None and isinstance(layer, Dropout | RecurrentLayer):
                values = layer(values, key=scramble(key + place))
            else:
                values = layer(values)
            outputs[layer.name] = values
        return outputs
