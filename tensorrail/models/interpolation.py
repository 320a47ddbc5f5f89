"""NumPy's `interp` for many columns at once, as TensorFlow operations."""

import numpy as np

from tensorrail.models.backend import tf


def interpolate(values: tf.Tensor, knots: np.ndarray, heights: np.ndarray) -> tf.Tensor:
    """Float64 [rows, columns]. `knots` [columns, points] never fall, and past them the `heights` stay."""
    rises, runs = (np.diff(each, append=each[:, -1:]) for each in (heights, knots))
    slopes = np.divide(rises, runs, out=np.zeros(runs.shape), where=runs > 0)
    values = tf.clip_by_value(values, knots[:, 0], knots[:, -1])
    pieces = places_among(values, knots[:, 1:]) + np.arange(0, knots.size, knots.shape[1], dtype=np.int32)
    knot, height, slope = (tf.gather(each.ravel(), pieces) for each in (knots, heights, slopes))
    return height + slope * (values - knot)


def places_among(values: tf.Tensor, edges: np.ndarray) -> tf.Tensor:
    """Int32 [rows, columns]: how many of its column's sorted `edges` [columns, edges] each value reaches."""
    if not edges.size:
        return tf.zeros_like(values, tf.int32)
    return tf.transpose(tf.searchsorted(edges, tf.transpose(values), "right"))
