"""The parts of a date, as TensorFlow operations."""

import numpy as np

from tensorrail.models.backend import tf

_DAY = 86_400
_FIRST_DAYS = np.arange("1800-01", "2300-01", dtype="M8[M]").astype("M8[D]").astype(float)


def date_parts(seconds: tf.Tensor) -> tf.Tensor:
    """[rows, dates × DATE_PARTS], each from 0 to 1, from [rows, dates] seconds since 1970. NaN stays NaN."""
    missing = tf.math.is_nan(seconds)
    days = tf.where(missing, tf.zeros_like(seconds), seconds) / _DAY
    whole = tf.floor(days)
    months = tf.reshape(tf.searchsorted(_FIRST_DAYS[1:], tf.reshape(whole, [-1]), "right"), tf.shape(days))
    day = tf.clip_by_value(whole - tf.gather(_FIRST_DAYS, months), 0, 30)
    weekday = (whole + 3) % 7  # 1970 began on a Thursday.
    parts = days - whole, weekday / 6, day / 30, tf.cast(months % 12, tf.float64) / 11
    return tf.concat([tf.where(missing, seconds, part) for part in parts], axis=1)
