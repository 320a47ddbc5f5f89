"""Forecasting, relative to the window.

The network sees changes in units of the window's own typical change, and answers with a correction to
the naive forecast. So it works at any level, and a network that has learned nothing is the baseline.

A raw window is [steps, columns + 1]: the target, the features, then the time. NaN is padding or a gap.
"""

import math
from collections.abc import Callable

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset, Part, Scaling
from tensorrail.data.storage.windows import Windowing
from tensorrail.models.backend import tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.tasks.encoding import Encoding, TensorFunction
from tensorrail.tasks.series import intervals
from tensorrail.tasks.series.seasonal_naive import SEASONS_BACK, seasonal_naive
from tensorrail.tasks.series.spans import coded

_ONE = np.float64(1)
INPUT_LIMIT = 10.0  # One freak value must not swamp the other inputs.
VALUES_AT_ONCE = 2**22
WORTH_COMPILING = 2**19  # Steps in one batch of windows. Fewer are cut sooner than XLA starts.


class ForecastingEncoding(Encoding):
    def __init__(self, schema: Schema, scaling: Scaling, windowing: Windowing) -> None:
        super().__init__(schema, scaling, windowing)
        assert schema.calendar is not None
        self.calendar, self.every_step = schema.calendar, windowing.every_step
        self.periods = self.calendar.periods if windowing.calendar else []
        # The level is measured from the window's mean, which an earlier step should not know yet.
        self.sees_level = self.windowing.season > 1 and not self.every_step
        self.others = [
            column for column in range(1, len(schema.inputs)) if column not in self.scaling.tracking
        ]

    @property
    def raw_spec(self) -> tf.TensorSpec:
        return tf.TensorSpec([None, self.windowing.length, len(self.schema.inputs) + 1], tf.float64)

    @property
    def input_shape(self) -> tuple[int, ...]:
        columns = 1 + self.sees_level + len(self.scaling.tracking) + 2 * len(self.others)
        return self.windowing.length, columns + 2 * len(self.periods) + self.windowing.masked

    def outputs(self, loss: str) -> int:
        return self.windowing.horizon

    def cases(self, dataset: Dataset, rows: np.ndarray, with_units: bool = False) -> Cases:
        length, horizon = self.windowing.length, self.windowing.horizon
        cut, origins = (
            self._cutter(dataset, horizon, dataset.parts[rows + 1].max()),
            tf.constant(rows, tf.int32),
        )
        steps = np.arange(length)[:, None] if self.every_step else np.array(length - 1)

        def batch(indices: tf.Tensor) -> Batch:
            span = cut(tf.gather(origins, indices))
            target = self._in_model_units(span[..., 0])
            inputs, scale = self._encode(span[:, :length], target[:, :length])
            actual, naive = (
                tf.gather(target, steps + np.arange(1, horizon + 1), axis=1),
                self._naive(target, steps),
            )
            scale = scale[..., None] if self.every_step else scale
            error = (actual - naive) / scale
            usable = tf.math.is_finite(error)  # Not a gap, nor after a flat window, which has no scale.
            if with_units:  # One that is not usable is predicted as it is, whatever the network says.
                parts = [
                    tf.where(usable, *pair) for pair in ((actual, _ONE), (naive, _ONE), (scale, 0 * _ONE))
                ]
                return inputs, tf.cast(tf.stack(parts, axis=-1), tf.float32), None
            return inputs, tf.cast(_or_zero(error), tf.float32), tf.cast(usable, tf.float32)

        compiled = tf.function(batch, autograph=False, jit_compile=True)
        return Cases(
            len(rows),
            lambda indices: (compiled if len(indices) * length > WORTH_COMPILING else batch)(indices),
        )

    def in_own_units(self, outputs: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        actual, naive, scale = tf.unstack(targets, axis=-1)
        predicted = naive + scale * outputs
        return (tf.exp(actual), tf.exp(predicted)) if self.scaling.logarithm else (actual, predicted)

    def answer(self, network: TensorFunction, raw: tf.Tensor) -> tf.Tensor:
        """[cases, horizon]"""
        target = self._in_model_units(raw[..., 0])
        inputs, scale = self._encode(raw, target)
        correction = tf.cast(network(inputs), tf.float64)
        correction = correction[:, -1] if self.every_step else correction
        values = self._naive(target, np.array(self.windowing.length - 1)) + scale * correction
        if self.scaling.logarithm:
            return tf.exp(values)
        if self.scaling.never_negative:  # Unless this window shows otherwise, as oil's price once did.
            return tf.where(tf.reduce_any(target < 0, axis=1, keepdims=True), values, tf.nn.relu(values))
        return values

    def intervals(
        self, answer: TensorFunction, dataset: Dataset, steps: int | None = None
    ) -> dict[int, list[float]]:
        steps = steps or self.windowing.horizon
        origins = intervals.sample_origins(dataset, Part.VALIDATION, self.windowing, steps)
        return intervals.calibrate(
            dataset, self.windowing, origins, self.predict(answer, dataset, origins, steps)
        )

    def predict(
        self, answer: TensorFunction, dataset: Dataset, rows: np.ndarray, steps: int | None = None
    ) -> np.ndarray:
        """[origins, steps]. Past the horizon, forecasts are fed back as if they had been seen."""
        horizon, forecasts = self.windowing.horizon, []
        cut, steps = self._cutter(dataset, 0, Part.TEST), steps or horizon
        for chunk in np.array_split(
            rows, len(rows) * math.prod(self.raw_spec.shape[1:]) // VALUES_AT_ONCE + 1
        ):
            raw = cut(tf.constant(chunk, tf.int32)).numpy()
            ahead = [self.in_batches(answer, raw)]
            while len(ahead) * horizon < steps:
                raw = self._feed_back(raw, ahead[-1])
                ahead.append(self.in_batches(answer, raw))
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
        return np.concatenate([raw, added], axis=1)[:, -self.windowing.length :]

    def _in_model_units(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.log(values) if self.scaling.logarithm else values

    def _naive(self, target: tf.Tensor, steps: np.ndarray) -> tf.Tensor:
        """From each of `steps` of the window."""
        season, padding = self.windowing.season, SEASONS_BACK * self.windowing.season
        padded = tf.pad(target, [[0, 0], [padding, 0]], constant_values=np.nan)
        return seasonal_naive(
            lambda offsets: tf.gather(padded, steps + offsets + padding, axis=1),
            self.windowing.horizon,
            season,
            tf.where,
        )

    def _encode(self, raw: tf.Tensor, target: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The network's inputs [cases, steps, channels], and each window's typical change [cases, 1]."""
        change = _change(target, self.windowing.season)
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
        if self.windowing.masked:
            channels.append(tf.cast(tf.math.is_nan(target), tf.float64))
        inputs = _or_zero(tf.stack([tf.cast(channel, tf.float32) for channel in channels], axis=-1))
        return tf.clip_by_value(inputs, -INPUT_LIMIT, INPUT_LIMIT), scale

    def _cutter(self, dataset: Dataset, ahead: int, last_part: int) -> Callable[[tf.Tensor], tf.Tensor]:
        """From origins to raw windows [origins, length + ahead, columns + 1] that stop at `last_part`."""
        padding, columns = dataset.values.shape  # The row after the last.
        table = np.full((padding + 1, columns + 1), np.nan)
        table[:-1, :-1] = coded(dataset.values, list(range(columns)), dataset, self.schema)
        table[:-1, -1] = dataset.times
        table[:-1][dataset.parts > last_part] = np.nan
        values, (starts, ends) = (
            tf.constant(table),
            (tf.constant(each, tf.int32) for each in dataset.bounds()),
        )

        def cut(origins: tf.Tensor) -> tf.Tensor:
            rows = origins[:, None] + np.arange(1 - self.windowing.length, ahead + 1, dtype=np.int32)
            inside = (rows >= tf.gather(starts, origins)[:, None]) & (
                rows < tf.gather(ends, origins)[:, None]
            )
            return tf.gather(values, tf.where(inside, rows, padding))

        return cut


def _change(values: tf.Tensor, lag: int) -> tf.Tensor:
    return tf.pad(values[:, lag:] - values[:, :-lag], [[0, 0], [lag, 0]], constant_values=np.nan)


def _or_zero(values: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.math.is_finite(values), values, tf.zeros((), values.dtype))


def _mean(values: tf.Tensor) -> tf.Tensor:
    """Over the steps that are known; 0 where none is."""
    known = tf.reduce_sum(tf.cast(tf.math.is_finite(values), values.dtype), axis=1, keepdims=True)
    return tf.math.divide_no_nan(tf.reduce_sum(_or_zero(values), axis=1, keepdims=True), known)
