"""Forecasting, relative to the window.

The network sees changes in units of the window's own typical change, and answers with a correction to
the naive forecast. So it works at any level, and a network that has learned nothing is the baseline.

A raw window is [steps, columns + 1]: the target, the features, then the time. NaN is padding or a gap.
"""

import math
from collections.abc import Callable

import numpy as np

from tensorrail.data.calendars.grid import SEASONS_BACK
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.tasks.encoding import Predict, Task
from tensorrail.tasks.series import intervals

INPUT_LIMIT = 10.0  # One freak value must not swamp the other inputs.
VALUES_AT_ONCE = 2**22
WORTH_COMPILING = 2**19  # Steps in one batch of windows. Fewer are cut sooner than XLA starts.


class Forecasting(Task):
    def __init__(self, card: Card) -> None:
        super().__init__(card)
        assert card.meaning.calendar is not None
        self.window, self.calendar = card.plan.window, card.meaning.calendar
        self.every_step = self.window.targets == "every_step"
        self.periods = self.calendar.periods if self.window.calendar else []
        # The level is measured from the window's mean, which an earlier step should not know yet.
        self.sees_level = self.window.season > 1 and not self.every_step
        self.others = [
            column for column in range(1, card.meaning.shape[0]) if column not in self.scaling.tracking
        ]

    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, self.window.length, self.meaning.shape[0] + 1], tf.float64)

    @property
    def input_shape(self) -> tuple[int, ...]:
        columns = 1 + self.sees_level + len(self.scaling.tracking) + 2 * len(self.others)
        return self.window.length, columns + 2 * len(self.periods) + self.card.plan.masked

    @property
    def outputs(self) -> int:
        return self.window.horizon

    def cases(self, dataset: Dataset, rows: np.ndarray) -> Cases:
        length, horizon = self.window.length, self.window.horizon
        cut, origins = cutter(dataset, length, horizon), tf.constant(rows, tf.int32)
        steps = np.arange(length)[:, None] if self.every_step else np.array(length - 1)

        def batch(indices: tf.Tensor) -> Batch:
            span = cut(tf.gather(origins, indices))
            target = self._in_model_units(span[..., 0])
            inputs, scale = self._encode(span[:, :length], target[:, :length])
            error = tf.gather(target, steps + np.arange(1, horizon + 1), axis=1) - self._naive(target, steps)
            error = error / (scale[..., None] if self.every_step else scale)
            usable = tf.math.is_finite(error)  # Not a gap, nor after a flat window, which has no scale.
            return inputs, tf.cast(_or_zero(error), tf.float32), tf.cast(usable, tf.float32)

        compiled = tf.function(batch, autograph=False, jit_compile=True)
        return Cases(
            len(rows),
            lambda indices: (compiled if len(indices) * length > WORTH_COMPILING else batch)(indices),
        )

    def answer(self, network: keras.Model, raw: tf.Tensor) -> tf.Tensor:
        """[cases, horizon]"""
        target = self._in_model_units(raw[..., 0])
        inputs, scale = self._encode(raw, target)
        correction = tf.cast(network(inputs, training=False), tf.float64)
        correction = correction[:, -1] if self.every_step else correction
        values = self._naive(target, np.array(self.window.length - 1)) + scale * correction
        if self.scaling.logarithm:
            return tf.exp(values)
        if self.scaling.never_negative:  # Unless this window shows otherwise, as oil's price once did.
            return tf.where(tf.reduce_any(target < 0, axis=1, keepdims=True), values, tf.nn.relu(values))
        return values

    def calibrate(
        self, predict: Predict, dataset: Dataset, steps: int | None = None
    ) -> dict[int, list[float]]:
        steps = steps or self.window.horizon
        origins = intervals.sample_origins(dataset, Part.VALIDATION, self.window, steps)
        forecasts = self.forecast(predict, dataset, origins, steps)
        return intervals.calibrate(dataset, self.window, origins, forecasts)

    def forecast(self, predict: Predict, dataset: Dataset, origins: np.ndarray, steps: int) -> np.ndarray:
        """[origins, steps]. Past the horizon, forecasts are fed back as if they had been seen."""
        cut, forecasts = cutter(dataset, self.window.length, 0), []
        for chunk in np.array_split(
            origins, len(origins) * math.prod(self.raw_spec.shape[1:]) // VALUES_AT_ONCE + 1
        ):
            raw = cut(tf.constant(chunk, tf.int32)).numpy()
            ahead = [predict(raw)]
            while len(ahead) * self.window.horizon < steps:
                raw = self._feed_back(raw, ahead[-1])
                ahead.append(predict(raw))
            forecasts.append(np.concatenate(ahead, axis=1)[:, :steps])
        return np.concatenate(forecasts)

    def _feed_back(self, raw: np.ndarray, forecast: np.ndarray) -> np.ndarray:
        """Columns that track the target keep their mean gap to it. The future of the others is unknown."""
        added = np.full((*forecast.shape, raw.shape[2]), np.nan)
        added[..., 0], added[..., -1] = forecast, self.calendar.future(raw[:, -1, -1], forecast.shape[1])
        gaps = np.ma.masked_invalid(raw[..., self.scaling.tracking] - raw[..., :1]).mean(
            axis=1, keepdims=True
        )
        added[..., self.scaling.tracking] = forecast[..., None] + gaps.filled(np.nan)
        return np.concatenate([raw, added], axis=1)[:, -self.window.length :]

    def _in_model_units(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.log(values) if self.scaling.logarithm else values

    def _naive(self, target: tf.Tensor, steps: np.ndarray) -> tf.Tensor:
        """From each of `steps`: the latest known value at that point of the season, or the last value."""
        season, naive = self.window.season, tf.gather(target, steps + np.zeros(1, int), axis=1)
        if season == 1:
            return naive
        padded = tf.pad(target, [[0, 0], [SEASONS_BACK * season, 0]], constant_values=np.nan)
        for seasons in range(SEASONS_BACK):  # Oldest first.
            earlier = tf.gather(
                padded, steps + np.arange(self.window.horizon) % season + 1 + seasons * season, axis=1
            )
            naive = tf.where(tf.math.is_nan(earlier), naive, earlier)
        return naive

    def _encode(self, raw: tf.Tensor, target: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The network's inputs [cases, steps, channels], and each window's typical change [cases, 1]."""
        change = _change(target, self.window.season)
        scale = _mean(tf.abs(change))
        channels = [change / scale]
        if self.sees_level:
            level = target - _mean(target)
            channels.append(level / _mean(tf.abs(level)))
        channels += [
            (self._in_model_units(raw[..., column]) - target) / scale for column in self.scaling.tracking
        ]
        for column in self.others:
            level = (raw[..., column] - self.scaling.inputs.center[column]) / self.scaling.inputs.scale[
                column
            ]
            change = _change(level, 1)
            channels += [level, change / _mean(tf.abs(change))]
        for period in self.periods:
            angle = raw[..., -1] % period * (2 * np.pi / period)
            channels += [tf.sin(angle), tf.cos(angle)]
        if self.card.plan.masked:
            channels.append(tf.cast(tf.math.is_nan(target), tf.float64))
        inputs = _or_zero(tf.stack([tf.cast(channel, tf.float32) for channel in channels], axis=-1))
        return tf.clip_by_value(inputs, -INPUT_LIMIT, INPUT_LIMIT), scale


def cutter(dataset: Dataset, length: int, horizon: int) -> Callable[[tf.Tensor], tf.Tensor]:
    """A function from origins to raw windows [origins, length + horizon, columns + 1]."""
    table = np.full(
        (len(dataset.values) + 1, dataset.values.shape[1] + 1), np.nan
    )  # The last row is padding.
    table[:-1, :-1], table[:-1, -1] = dataset.values, dataset.times
    values, starts = tf.constant(table), tf.constant(dataset.bounds()[0], tf.int32)
    padding = len(table) - 1

    def cut(origins: tf.Tensor) -> tf.Tensor:
        rows = origins[:, None] + np.arange(1 - length, horizon + 1, dtype=np.int32)
        return tf.gather(values, tf.where(rows < tf.gather(starts, origins)[:, None], padding, rows))

    return cut


def _change(values: tf.Tensor, lag: int) -> tf.Tensor:
    return tf.pad(values[:, lag:] - values[:, :-lag], [[0, 0], [lag, 0]], constant_values=np.nan)


def _or_zero(values: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.math.is_finite(values), values, tf.zeros((), values.dtype))


def _mean(values: tf.Tensor) -> tf.Tensor:
    """Over the steps that are known; 0 where none is."""
    known = tf.reduce_sum(tf.cast(tf.math.is_finite(values), values.dtype), axis=1, keepdims=True)
    return tf.math.divide_no_nan(tf.reduce_sum(_or_zero(values), axis=1, keepdims=True), known)
