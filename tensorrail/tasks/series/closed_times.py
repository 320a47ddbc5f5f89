"""The times of the week at which a series is closed, read from a span inside the graph, as an export must."""

import numpy as np

from tensorrail.data.calendars.activity import RECENT_WEEKS, are_closed, steps_a_week
from tensorrail.data.calendars.calendar import WEEK, Calendar
from tensorrail.models.backend import tf


def open_steps(calendar: Calendar | None) -> int:
    """The steps that a span has in a week, or 0 where a gap can't show that a series is closed."""
    return steps_a_week(calendar) - len(calendar.closed) if calendar and calendar.keeps_gaps else 0


def require_open(times: tf.Tensor, calendar: Calendar) -> tf.Tensor:
    """The same times. A step for a weekend that the calendar skips would shift the season. 0 is padding."""
    slots = (times % WEEK // calendar.step)[..., None]
    skipped = tf.reduce_any(tf.equal(slots, np.array(calendar.closed, float)), axis=-1) & (times != 0)
    advice = "Leave out the times of the week that no series of the training data had, such as weekends."
    with tf.control_dependencies([tf.debugging.Assert(~tf.reduce_any(skipped), [advice])]):
        return tf.identity(times)


def closed_ahead(history: tf.Tensor, week: int, horizon: int) -> tf.Tensor:
    """[cases, horizon] of bool, from [cases, steps] with NaN for gaps."""
    present = tf.cast(tf.math.is_finite(history), tf.float64)
    begun, steps = tf.sign(tf.cumsum(present, axis=1)), RECENT_WEEKS * week
    chances, seen = (
        tf.reduce_sum(tf.reshape(tf.pad(each, [[0, 0], [steps, 0]])[:, -steps:], [-1, RECENT_WEEKS, week]), 1)
        for each in (begun, present)
    )
    return tf.gather(are_closed(seen, chances, tf.where, tf.reduce_sum), np.arange(horizon) % week, axis=1)
