"""The times of the week at which a series is closed, read from a span inside the graph, as an export must."""

import numpy as np

from tensorrail.data.calendars.activity import RECENT_WEEKS, are_closed
from tensorrail.models.backend import tf


def closed_ahead(history: tf.Tensor, week: int, horizon: int) -> tf.Tensor:
    """[cases, horizon] of bool, from [cases, steps] with NaN for gaps."""
    present = tf.cast(tf.math.is_finite(history), tf.float64)
    begun, steps = tf.sign(tf.cumsum(present, axis=1)), RECENT_WEEKS * week
    chances, seen = (
        tf.reduce_sum(tf.reshape(tf.pad(each, [[0, 0], [steps, 0]])[:, -steps:], [-1, RECENT_WEEKS, week]), 1)
        for each in (begun, present)
    )
    return tf.gather(are_closed(seen, chances, tf.where, tf.reduce_sum), np.arange(horizon) % week, axis=1)
