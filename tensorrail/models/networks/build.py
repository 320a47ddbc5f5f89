"""From the `model` section to a network."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from tensorrail.models.backend import keras
from tensorrail.models.networks.convolution import Convolution
from tensorrail.models.networks.dense import Dense as DenseLayer
from tensorrail.models.networks.dropout import Dropout
from tensorrail.models.networks.initializers import Initializers
from tensorrail.models.networks.recurrent import RecurrentLayer
from tensorrail.models.networks.stack import LayerStack
from tensorrail.settings.networks import Activation, Convolutional, Dense, Linear, NetworkSettings, Recurrent

Shape = tuple[int, ...]
Layers = Iterator[keras.Layer]


def build_network(
    settings: NetworkSettings, input_shape: Shape, outputs: int, every_step: bool, seed: int
) -> LayerStack:
    """A network from float32 inputs to logits or linear values. The seed alone decides its weights.

    Args:
        input_shape: One case: (features,), (steps, channels) or (height, width, channels).
        every_step: Answer [batch, steps, outputs] instead of [batch, outputs].
    """
    initializers = Initializers(settings, seed)
    hidden = list(_HIDDEN_LAYERS[settings.kind](settings, input_shape, every_step, initializers))
    stack = [*hidden, _dense(outputs, "none", initializers, "output")]
    return LayerStack(stack, tuple(input_shape), repr((settings, input_shape, outputs, every_step)))


def _linear_layers(
    settings: Linear | Dense, shape: Shape, every_step: bool, initializers: Initializers
) -> Layers:
    if len(shape) > 1:
        yield keras.layers.Flatten(name="flatten")


def _dense_layers(settings: Dense, shape: Shape, every_step: bool, initializers: Initializers) -> Layers:
    yield from _linear_layers(settings, shape, every_step, initializers)
    for number, units in enumerate(settings.units, 1):
        yield _dense(units, settings.activation, initializers, f"dense_{number}")
        if settings.dropout:
            yield Dropout(settings.dropout, f"dropout_{number}")


def _convolutional_layers(
    settings: Convolutional, shape: Shape, every_step: bool, initializers: Initializers
) -> Layers:
    convolution, pooling = (
        (Convolution, keras.layers.MaxPooling2D)
        if len(shape) == 3
        else (keras.layers.Conv1D, keras.layers.MaxPooling1D)
    )
    for number, filters in enumerate(settings.filters, 1):
        yield convolution(
            filters,
            settings.kernel_size,
            settings.stride,
            settings.padding,
            name=f"convolution_{number}",
            **initializers.for_layer(),
        )
        # Every activation is increasing, so pooling first gives the same values for less work.
        if settings.pool_size > 1:
            yield pooling(settings.pool_size, name=f"pooling_{number}")
        if settings.activation != "none":
            yield keras.layers.Activation(settings.activation, name=f"{settings.activation}_{number}")
    yield from _dense_layers(settings, shape, every_step, initializers)


def _recurrent_layers(
    settings: Recurrent, shape: Shape, every_step: bool, initializers: Initializers
) -> Layers:
    per_sequence = settings.dropout_mask == "per_sequence"
    if len(shape) == 3:
        yield keras.layers.Reshape((shape[0], math.prod(shape[1:])), name="rows")
    if settings.input_units:
        yield _dense(settings.input_units, settings.input_activation, initializers, "dense")
        if settings.dropout:
            yield Dropout(settings.dropout, "dropout")
    for number, units in enumerate(settings.units, 1):
        name = f"{settings.kind}_{number}"
        if settings.input_dropout:
            yield Dropout(settings.input_dropout, f"{name}_input_dropout", per_sequence)
        yield RecurrentLayer(settings, units, every_step or number < len(settings.units), initializers, name)
        if settings.output_dropout:
            yield Dropout(settings.output_dropout, f"{name}_output_dropout", per_sequence)


def _dense(units: int, activation: Activation, initializers: Initializers, name: str) -> keras.Layer:
    return DenseLayer(
        units, None if activation == "none" else activation, name=name, **initializers.for_layer()
    )


_HIDDEN_LAYERS: dict[str, Callable[[Any, Shape, bool, Initializers], Layers]] = {
    "linear": _linear_layers,
    "dense": _dense_layers,
    "convolutional": _convolutional_layers,
    "rnn": _recurrent_layers,
    "gru": _recurrent_layers,
    "lstm": _recurrent_layers,
}
