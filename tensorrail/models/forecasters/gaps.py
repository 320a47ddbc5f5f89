"""Arithmetic along the last axis, where NaN is a gap or padding."""

from functools import reduce

import numpy as np

from tensorrail.models.backend import tf

FREAK_RATIO, FEWEST_TO_JUDGE = 4, 20


def present(values: tf.Tensor) -> tf.Tensor:
    """1 where there is a value, and else 0."""
    return tf.cast(tf.math.is_finite(values), values.dtype)


def filled(values: tf.Tensor, others: tf.Tensor | float = 0.0) -> tf.Tensor:
    return tf.where(tf.math.is_finite(values), values, tf.cast(others, values.dtype))


def blanked(values: tf.Tensor, where: tf.Tensor) -> tf.Tensor:
    return tf.where(where, tf.constant(np.nan, values.dtype), values)


def total(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(filled(values), axis=-1, keepdims=True)


def mean(values: tf.Tensor, weights: tf.Tensor | np.ndarray | float = 1.0) -> tf.Tensor:
    """It keeps the axis, and is NaN where there is no value."""
    return total(values * weights) / total(present(values) * weights)


def without_freak(history: tf.Tensor, season: int) -> tf.Tensor:
    """[cases, steps] with a gap in place of a lone outlier, which may span a few steps.

    An outlier is far further than any other value from those one and two seasons away. A series that is
    mostly zeros keeps its peaks. Without a season, the last value may be a new level, and is kept.
    """
    steps, padded = history.shape[-1], tf.pad(history, [[0, 0], [2 * season] * 2], constant_values=np.nan)
    likes = [padded[:, place * season : place * season + steps] for place in (0, 1, 3, 4)]
    distance = filled(reduce(tf.minimum, [filled(tf.abs(history - like), np.inf) for like in likes]))
    furthest = tf.equal(distance, _top(distance))
    beside = tf.pad(furthest, [[0, 0], [1, 1]])
    near = furthest | beside[:, :-2] | beside[:, 2:] if season > 1 else furthest
    is_freak = near & (distance > FREAK_RATIO * _top(blanked(distance, near)))
    is_freak &= total(present(history)) >= max(3 * season, FEWEST_TO_JUDGE)
    is_freak &= total(tf.cast(furthest, history.dtype)) == 1
    is_freak &= mean(tf.sign(tf.abs(history)) + 0 * history) > 0.5
    judged = np.arange(steps) < steps - (season == 1)
    return blanked(history, is_freak & judged)


def _top(distances: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(filled(distances), axis=-1, keepdims=True)
