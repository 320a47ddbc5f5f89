"""A network's weights as one vector, which is what training updates, averages and saves."""

import math
from collections.abc import Sequence

import numpy as np

from stages.networks.backend import keras, tf
from stages.networks.network import Network


def flatten(weights: Sequence[tf.Tensor]) -> tf.Tensor:
    return tf.concat([tf.reshape(weight, [-1]) for weight in weights], axis=0)


def unflatten(network: Network, vector: tf.Tensor) -> list[tf.Tensor]:
    shapes = [weight.shape for weight in network.weights]
    parts = tf.split(vector, [math.prod(shape) for shape in shapes])
    return [tf.reshape(part, shape) for part, shape in zip(parts, shapes, strict=True)]


def as_arrays(network: Network, vector: tf.Tensor) -> list[np.ndarray]:
    """The vector in the form of `network.get_weights()`."""
    return [weight.numpy() for weight in unflatten(network, vector)]


def layer_outputs(
    network: Network, weights: Sequence[tf.Tensor], inputs: tf.Tensor, key: tf.Tensor | None = None
) -> list[tf.Tensor]:
    """What each layer gives with these weights in place of its own."""
    with keras.StatelessScope(list(zip(network.weights, weights, strict=True))):
        return network.layer_outputs(inputs, key)
