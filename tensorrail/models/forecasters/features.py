"""What the global network sees of a span: its history as a whole, and a few values for each step ahead.

The target is measured from the span's own level, in units of its own spread, through asinh. So series
of any size look alike, and a peak of a hundred times the level counts as its logarithm would.
"""

from typing import NamedTuple

import numpy as np

from tensorrail.data.schema import Column
from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps
from tensorrail.models.forecasters.theta import theta
from tensorrail.tasks.encoding import Encoding
from tensorrail.tasks.series.quantiles import MIDDLE

MOST_HISTORY, MOST_CATEGORIES, LIMIT = 336, 12, 6.0
LEAST_UNIT = 0.02
FEWEST_CYCLES = 1.5  # With fewer, a cycle's phase identifies each training step, and the network overfits.
LAGS = 4  # Of the series' own season. Each other cycle of its calendar has two.


class Features(NamedTuple):
    whole: tf.Tensor  # [cases, values]
    by_step: tf.Tensor  # [cases, horizon, values]
    level: tf.Tensor  # [cases, 1]
    spread: tf.Tensor  # [cases, 1]. It is 0 for a history that never changed.
    base: tf.Tensor  # [cases, horizon]: the scaled forecast that the network corrects.
    unit: tf.Tensor  # [cases, 1]: that of its corrections, below 1 where each season is much like the last.


class Featurizer:
    """`reach` is how many steps of history it reads."""

    def __init__(self, encoding: Encoding, history: int, rows: int) -> None:
        """A lag past the `history` of training cases would go untrained. `rows` are the longest series'."""
        windowing, calendar = encoding.windowing, encoding.schema.calendar
        assert calendar is not None
        self._encoding, self._season, self._horizon = encoding, windowing.season, windowing.horizon
        longest = min(windowing.length, max(history, self._season, 2))
        self._recent = min(max(8 * self._season, 3 * self._horizon, 32), MOST_HISTORY, longest)
        self._lags = self._seasonal_lags(calendar.seasons, longest)
        self.reach = max([self._recent, *(-lags.min() for lags in self._lags)])
        self._windowing = windowing.model_copy(update={"length": self.reach})
        cycles = zip(calendar.periods, calendar.seasons, strict=True) if windowing.calendar else ()
        self._waves = [
            (period, wave)
            for period, steps in cycles
            if rows >= FEWEST_CYCLES * steps
            for wave in range(1, min(steps // 2, 3) + 1)
        ]

    def _seasonal_lags(self, cycles: list[int], longest: int) -> list[np.ndarray]:
        """For each step ahead, the place of a like step in the history, where −1 is the origin."""
        season, ahead = self._season, np.arange(self._horizon)
        cycles = [364 if cycle == 365 else cycle for cycle in cycles]  # It keeps the day of the week.
        wanted = [(season, back) for back in range(1, LAGS + 1)]
        wanted += [(cycle, back) for cycle in cycles if cycle not in (0, 1, season) for back in (1, 2)]
        return [ahead % cycle - back * cycle for cycle, back in wanted if back * cycle <= longest]

    def __call__(self, raw: tf.Tensor) -> Features:
        raw = raw[:, -self.reach - self._horizon :]
        history = gaps.without_freak(raw[:, : self.reach, 0], self._season)
        recent = history[:, -self._recent :]
        level = gaps.filled(gaps.mean(recent[:, -max(self._season, 8) :]), gaps.filled(gaps.mean(history)))
        spread = gaps.filled(gaps.mean(tf.abs(recent - gaps.mean(recent))))
        target = _scaled(history, level, spread)
        changes = (target[:, self._season :] - target[:, : -self._season])[:, -self._recent :]
        unit = tf.clip_by_value(gaps.filled(2 * gaps.mean(tf.abs(changes)), 1.0), LEAST_UNIT, 1.0)
        naive, *lagged = self._from_history(target)
        smooth = gaps.filled(_scaled(theta(raw, self._windowing)[..., MIDDLE], level, spread))
        base = _bounded((smooth + gaps.filled(naive, smooth)) / 2)
        # An effect that multiplies grows with the level's distance from zero, so that is an input.
        zero = gaps.filled(_scaled(0 * level, level, spread)) / 3 * self._encoding.scaling.never_negative
        sizes, (pasts, futures) = [zero, tf.math.log(unit)], self._from_columns(raw)
        whole = [target[:, -self._recent :], (changes / unit)[:, -2 * max(self._season, 4) :]]
        whole += [tf.cast(tf.math.is_nan(recent), tf.float32), *sizes, *pasts]
        by_step = [base, *((each - base) / unit for each in (0.0, smooth, *lagged)), 1 - gaps.present(naive)]
        by_step += [*sizes, np.linspace(-1, 1, self._horizon), *futures, *self._from_times(raw)]
        steps = [tf.broadcast_to(_bounded(each), tf.shape(base)) for each in by_step]
        return Features(_bounded(tf.concat(whole, 1)), tf.stack(steps, -1), level, spread, base, unit)

    def _from_columns(self, raw: tf.Tensor) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        """The recent past of every other column, and the future of those that are known in advance."""
        pasts, futures = [], []
        for place, column in enumerate(self._encoding.schema.inputs[1:], 1):
            for values in self._channels(raw[..., place], place, column):
                usual = gaps.mean(values[:, : self.reach][:, -self._recent :])
                pasts += [usual, (values[:, : self.reach] - usual)[:, -max(min(self._season, 48), 4) :]]
                futures += self._from_known(values, usual) if column.role == "known" else []
        return pasts, futures

    def _from_history(self, target: tf.Tensor) -> list[tf.Tensor]:
        """A naive forecast, the last value, and the values at like steps."""
        lagged = [tf.gather(target, self.reach + lags, axis=1) for lags in self._lags]
        last = target[:, -1:]
        if self._season == 1 or not lagged:
            return [last, last, *lagged]
        usual = gaps.mean(tf.stack(lagged[:LAGS], axis=-1))[..., 0]
        naive = gaps.filled(lagged[0], usual)
        return [naive / 2 + usual / 2, last, *lagged]

    def _channels(self, values: tf.Tensor, place: int, column: Column) -> list[tf.Tensor]:
        """A column in standard units, or a flag for each of its commonest categories."""
        if column.categories and column.summary:
            commonest = np.argsort(-np.array(column.summary.shares), kind="stable")[:MOST_CATEGORIES]
            return [tf.cast(values == float(code), tf.float32) + _nan_or_zero(values) for code in commonest]
        scaler = self._encoding.scaling.inputs
        return [tf.cast((values - scaler.center[place]) / scaler.scale[place], tf.float32)]

    def _from_known(self, values: tf.Tensor, usual: tf.Tensor) -> list[tf.Tensor]:
        """A step's own value, and how it differs from the usual, its neighbours and the like steps."""
        past, ahead = values[:, : self.reach], values[:, self.reach :]
        swing = gaps.mean(tf.abs(past[:, -self._recent :] - usual))
        likes = [tf.gather(past, self.reach + lags, axis=1) for lags in self._lags[:LAGS]]
        others = [usual, values[:, self.reach - 1 : -1], *likes[:1]]
        others += [gaps.mean(tf.stack(likes, axis=-1))[..., 0]] if likes else []
        return [ahead, tf.asinh((ahead - usual) / (swing + 0.01)), *(ahead - other for other in others)]

    def _from_times(self, raw: tf.Tensor) -> list[tf.Tensor]:
        times = raw[:, self.reach :, -1]
        angles = [
            tf.cast(times % period / period, tf.float32) * (2 * np.pi * wave) for period, wave in self._waves
        ]
        return [turn(angle) for angle in angles for turn in (tf.sin, tf.cos)]


def scaled_outcomes(outcomes: tf.Tensor, features: Features) -> tf.Tensor:
    """[cases, horizon] in the network's units. NaN is no target: a gap, or what follows a flat history."""
    scaled = (_scaled(outcomes, features.level, features.spread) - features.base) / features.unit
    return gaps.blanked(scaled, ~tf.math.is_finite(scaled))


def unscaled(outputs: tf.Tensor, features: Features) -> tf.Tensor:
    """From the network's [cases, horizon, levels] to the target's own units."""
    scaled = features.base[..., None] + features.unit[..., None] * outputs
    bounded = tf.cast(tf.clip_by_value(scaled, -2 * LIMIT, 2 * LIMIT), tf.float64)
    return features.level[..., None] + 2 * features.spread[..., None] * tf.sinh(bounded / 2)


def _scaled(values: tf.Tensor, level: tf.Tensor, spread: tf.Tensor) -> tf.Tensor:
    return 2 * tf.asinh(tf.cast((values - level) / (2 * spread), tf.float32))


def _bounded(values: tf.Tensor | np.ndarray) -> tf.Tensor:
    return tf.clip_by_value(gaps.filled(tf.cast(values, tf.float32)), -LIMIT, LIMIT)


def _nan_or_zero(values: tf.Tensor) -> tf.Tensor:
    return tf.cast(0 * values, tf.float32)
