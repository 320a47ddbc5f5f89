"""Forecasting with members that give quantiles, from raw spans to the columns of `forecast.csv`."""

import sys
import time
from collections.abc import Iterator

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.evaluation.metrics import METRICS
from tensorrail.models.backend import tf
from tensorrail.models.card import Calibration
from tensorrail.tasks.encoding import TensorFunction
from tensorrail.tasks.series.closed_times import closed_ahead, open_steps
from tensorrail.tasks.series.encoding import ForecastingEncoding
from tensorrail.tasks.series.quantiles import COLUMNS, INTERVALS, LEVELS, MIDDLE, mean_weights
from tensorrail.tasks.series.spans import Spans

VALUES_AT_ONCE, CASES_AT_ONCE = 2**21, 1024
QUIET_SECONDS = 15


class QuantileForecasting(ForecastingEncoding):
    """A member answers [cases, horizon, LEVELS], and the finished blend [cases, horizon, COLUMNS]."""

    @property
    def raw_spec(self) -> tf.TensorSpec:
        steps = self.windowing.length + self.windowing.horizon
        return tf.TensorSpec([None, steps, len(self.schema.inputs) + 1], tf.float64)

    @property
    def cases_at_once(self) -> int:
        values = self.raw_spec.shape[1:].num_elements() + self.windowing.horizon * len(LEVELS)
        return min(max(VALUES_AT_ONCE // values, 1), CASES_AT_ONCE)

    def orderly(self, quantiles: tf.Tensor, raw: tf.Tensor) -> tf.Tensor:
        """A member's last step: no quantiles cross, a closed time is 0, and signs stay as they have been."""
        quantiles = tf.sort(tf.cast(quantiles, tf.float64), axis=-1)
        if week := open_steps(self.schema.calendar):
            closed = closed_ahead(raw[:, : self.windowing.length, 0], week, self.windowing.horizon)
            quantiles = tf.where(closed[..., None], np.float64(0), quantiles)
        if not self.scaling.never_negative:
            return quantiles
        has_been = tf.reduce_any(raw[..., :1] < 0, axis=1, keepdims=True)
        return tf.where(has_been, quantiles, tf.nn.relu(quantiles))

    def finish(self, blend: tf.Tensor, calibration: Calibration) -> tf.Tensor:
        median = blend[..., MIDDLE]
        stays_positive = self.scaling.never_negative & (blend[..., 0] >= 0)
        floor = tf.where(stays_positive, np.float64(0), np.float64(-np.inf))
        quantiles, lower, upper = [median], median, median
        for level, ends in INTERVALS.items():
            stretch = calibration.stretches.get(level, 1.0)
            low, high = (median + stretch * (blend[..., end] - median) for end in ends)
            lower, upper = tf.maximum(tf.minimum(lower, low), floor), tf.maximum(upper, high)
            quantiles += [lower, upper]
        if calibration.counts:  # Their quantiles are whole numbers, though their mean is not.
            quantiles = [tf.round(each) for each in quantiles]
        mean = median + calibration.skew * (tf.reduce_sum(blend * mean_weights(), axis=-1) - median)
        return tf.stack([tf.maximum(mean, floor), *quantiles], axis=-1)

    def point(self, answers: np.ndarray, metric: str | None = None) -> np.ndarray:
        return answers[..., COLUMNS.index("forecast" if metric and METRICS[metric].of_mean else "median")]

    def predict(
        self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray, steps: int | None = None
    ) -> np.ndarray:
        """[origins, steps, ...]. Only the finished blend can go past the horizon."""
        length, horizon = self.windowing.length, self.windowing.horizon
        spans, blocks = Spans(dataset, self.schema), -(-(steps or horizon) // horizon)
        chunks = _with_progress(rows, self.cases_at_once)
        answers = [self._feed_back_all(answer, spans.cut(each, length, blocks * horizon)) for each in chunks]
        return np.concatenate(answers)[:, :steps]

    def _feed_back_all(self, answer: TensorFunction, raw: np.ndarray) -> np.ndarray:
        """Each horizon's medians are history for the next. Its intervals grow as a random walk's do."""
        length, horizon = self.windowing.length, self.windowing.horizon
        blocks = [np.asarray(answer(tf.constant(raw[:, : length + horizon])))]
        for start in range(horizon, raw.shape[1] - length, horizon):
            raw[:, length + start - horizon : length + start, 0] = self.point(blocks[-1])
            block = np.array(answer(tf.constant(raw[:, start : start + length + horizon])))
            ends, median = block[..., 2:], block[..., 1:2]
            floor = np.where(self.scaling.never_negative & (ends >= 0), 0, -np.inf)
            block[..., 2:] = np.maximum(median + np.sqrt(len(blocks) + 1) * (ends - median), floor)
            blocks.append(block)
        return np.concatenate(blocks, axis=1)


def _with_progress(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    shown = time.monotonic()
    for start in range(0, len(rows), size):
        if time.monotonic() > shown + QUIET_SECONDS:
            shown = time.monotonic()
            print(f"Made {start:,} of {len(rows):,} forecasts.", file=sys.stderr, flush=True)
        yield rows[start : start + size]
