"""A network's weights as one vector, which is what training updates, averages and saves."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.networks.network import Network


def flatten(weights: Sequence[tf.Tensor]) -> tf.Tensor:
    return tf.concat([tf.reshape(weight, [-1]) for weight in weights], axis=0)


def unflatten(network: Network, vector: tf.Tensor) -> list[tf.Tensor]:
    """Slices, unlike the parts of a split, can share the vector's memory."""
    return [tf.reshape(tf.slice(vector, [start], [size]), shape) for start, size, shape in _places(network)]


def as_arrays(network: Network, vector: tf.Tensor | np.ndarray) -> list[np.ndarray]:
    """The vector as one array for each trainable variable."""
    values = np.asarray(vector)
    return [values[start : start + size].reshape(shape) for start, size, shape in _places(network)]


def _places(network: Network) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    start = 0
    for weight in network.trainable_variables:
        size = math.prod(weight.shape)
        yield start, size, tuple(weight.shape)
        start += size
