"""Features as the tabular network's inputs: numbers with their tails drawn in, then flags."""

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.interpolation import interpolate
from tensorrail.models.tables.features import Features, Flags, PreparedTable

KNOTS = 65
CLIP = 3.0  # In interquartile ranges from the median.
MOST_FLAGS, FLAGS_IN_ALL = 64, 1024  # For a column's commonest categories.


class Smoothing:
    """A number is the mean of its rank, which spreads crowded values out, and of its softly clipped value,
    which keeps their distances and goes on past the training range.
    """

    def __init__(self, table: PreparedTable) -> None:
        levels, shape = np.linspace(0, 1, KNOTS), (len(table.sample), KNOTS)
        self._knots = np.array([np.quantile(values, levels) for values in table.sample]).reshape(shape)
        pairs = zip(table.sample, self._knots, strict=True)
        ranks = np.array([_mid_ranks(values, knots) for values, knots in pairs]).reshape(shape)
        low, self._median, high = self._knots[:, [KNOTS // 4, KNOTS // 2, 3 * KNOTS // 4]].T
        widths = np.where(high > low, high - low, np.ptp(self._knots, axis=1) / 2)
        self._range = np.where(widths > 0, widths, np.inf)
        clipped = _clip((self._knots.T - self._median) / self._range)
        self._spread = np.maximum(clipped.std(axis=0), 0.1)
        ranks = (ranks.T - ranks.mean(axis=1)) / np.maximum(ranks.std(axis=1), 0.1)
        self._heights = (ranks - clipped.mean(axis=0) / self._spread).T
        self._incomplete = np.flatnonzero(table.incomplete)
        counts = table.featurizer.counts
        most = min(MOST_FLAGS, max(FLAGS_IN_ALL // max(len(counts), 1), 4))
        self._flags = Flags(np.minimum(counts, most))
        self.numbers, self.width = shape[0], shape[0] + len(self._incomplete) + self._flags.count

    def dense(self, numbers: tf.Tensor) -> tf.Tensor:
        """Float32 [rows, numbers and their flags for missing]."""
        missing = tf.math.is_nan(numbers)
        numbers = tf.where(missing, self._median, numbers)
        clipped = _clip(tf.clip_by_value((numbers - self._median) / self._range, -1e6, 1e6)) / self._spread
        smooth = 0.375 * (clipped + interpolate(numbers, self._knots, self._heights))
        flags = tf.gather(missing, self._incomplete, axis=1)
        return tf.concat([tf.cast(smooth, tf.float32), tf.cast(flags, tf.float32)], axis=1)

    def with_flags(self, dense: tf.Tensor, codes: tf.Tensor) -> tf.Tensor:
        """[rows, width]. Training adds the categories' flags a batch at a time, as they are many."""
        return tf.concat([dense, self._flags(codes, tf.float32)], axis=1)

    def __call__(self, features: Features) -> tf.Tensor:
        return self.with_flags(self.dense(features.numbers), features.codes)


def _clip(values: tf.Tensor | np.ndarray) -> tf.Tensor | np.ndarray:
    return values / (1 + (values / CLIP) ** 2) ** 0.5


def _mid_ranks(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(ordered))
