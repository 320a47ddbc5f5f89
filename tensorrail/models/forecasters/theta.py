"""The Theta method (Assimakopoulos and Nikolopoulos, 2000), fitted afresh to each span.

It takes the season out, smooths the level exponentially and carries on half of the trend. A positive
series is taken in logarithms, so that its season multiplies.
"""

import numpy as np
import scipy  # Its `special` loads on first use, which spares other models a fifth of a second.

from tensorrail.data.storage.windows import Windowing
from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.tasks.series.quantiles import LEVELS

SEASONS, FEWEST_STEPS = 10, 120  # Of the history that it reads.
SEASON_DECAY = 0.8  # The weight of a season beside the one after it.
SMOOTHINGS = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0])
MEAN_SIZE = np.sqrt(2 / np.pi)  # Of a unit normal value.


def fit_theta(request: FitRequest) -> Fitted:
    return Fitted(lambda raw, _: theta(raw, request.encoding.windowing))


def theta(raw: tf.Tensor, windowing: Windowing) -> tf.Tensor:
    """[cases, horizon, LEVELS]"""
    season, ahead = windowing.season, np.arange(1.0, windowing.horizon + 1)
    history = raw[:, : windowing.length, 0][:, -max(SEASONS * max(season, len(ahead)), FEWEST_STEPS) :]
    history = gaps.without_freak(history, season)
    positive = ~tf.reduce_any(history <= 0, axis=1, keepdims=True)
    values = tf.where(positive, tf.math.log(history), history)
    pattern, strength = _seasonal_pattern(values, season)
    adjusted = values - tf.gather(pattern, np.arange(-values.shape[1], 0) % season, axis=1)
    drift = _slope(adjusted) / 2
    level, smoothing, error = _smoothed(adjusted, drift)
    center = level + drift * ahead + tf.gather(pattern, np.arange(len(ahead)) % season, axis=1)
    # The pattern was fitted to these very values, so their errors understate those to come.
    fitted = tf.minimum(strength * season / tf.maximum(gaps.total(gaps.present(values)), 1), 0.5)
    spread = error / MEAN_SIZE * tf.sqrt((1 + fitted) / (1 - fitted) + (ahead - 1) * smoothing**2)
    quantiles = center[..., None] + spread[..., None] * scipy.special.ndtri(LEVELS)
    return tf.where(positive[..., None], tf.exp(quantiles), quantiles)


def _seasonal_pattern(values: tf.Tensor, season: int) -> tuple[tf.Tensor, tf.Tensor]:
    """[cases, season] from the step after the origin, shrunk by the share [cases, 1] that is not noise."""
    if season == 1:
        return (nothing := tf.zeros_like(values[:, :1])), nothing
    swings = values - _moving_mean(values, season)
    swings = tf.pad(swings, [[0, 0], [-values.shape[1] % season, 0]], constant_values=np.nan)
    by_phase = tf.linalg.matrix_transpose(tf.reshape(swings, [-1, swings.shape[1] // season, season]))
    weights = gaps.present(by_phase) * SEASON_DECAY ** np.arange(by_phase.shape[-1])[::-1]
    pattern = gaps.mean(by_phase, weights)[..., 0]
    pattern -= gaps.mean(pattern)
    freedom = gaps.total(gaps.present(swings)) - gaps.total(gaps.present(pattern))
    scatter = gaps.total(gaps.total(tf.square(by_phase - gaps.mean(by_phase)))[..., 0]) / freedom
    noise = gaps.filled(scatter) * gaps.mean((gaps.total(weights**2) / gaps.total(weights) ** 2)[..., 0])
    strength = tf.nn.relu(gaps.filled(1 - noise / gaps.mean(tf.square(pattern))))
    return strength * gaps.filled(pattern), strength


def _moving_mean(values: tf.Tensor, width: int) -> tf.Tensor:
    """Centered, but for the ends of the history, where it keeps to a whole season."""
    steps, seen = values.shape[1], gaps.present(values)
    first = tf.argmax(seen, axis=1, output_type=tf.int32)[:, None]
    starts = tf.minimum(tf.maximum(tf.range(steps) - width // 2, first), steps - width)
    sums, counts = (
        tf.gather(running, starts + width, batch_dims=1) - tf.gather(running, starts, batch_dims=1)
        for terms in (gaps.filled(values), seen)
        for running in [tf.pad(tf.cumsum(terms, axis=1), [[0, 0], [1, 0]])]
    )
    return sums / counts


def _slope(values: tf.Tensor) -> tf.Tensor:
    steps = 0 * values + np.arange(values.shape[1], dtype=float)
    steps -= gaps.mean(steps)
    return gaps.filled(gaps.total(steps * (values - gaps.mean(values))) / gaps.total(tf.square(steps)))


def _smoothed(values: tf.Tensor, drift: tf.Tensor) -> list[tf.Tensor]:
    """The last level, the smoothing and the mean error a step ahead: each [cases, 1], by likelihood."""
    counts = tf.cumsum(gaps.present(values), axis=1)

    def step(state: tuple[tf.Tensor, tf.Tensor], row: tuple[tf.Tensor, tf.Tensor]) -> tuple[tf.Tensor, ...]:
        (level, errors), (value, count) = state, (each[:, None] for each in row)
        error = gaps.filled(value - level - drift)
        rate = tf.maximum(1 / tf.maximum(count, 1), SMOOTHINGS)  # It starts as the plain mean.
        return level + drift + rate * error, errors + tf.abs(error) * tf.cast(count > 1, error.dtype)

    start = tf.zeros_like(drift) * SMOOTHINGS
    levels, errors = tf.foldl(step, (tf.transpose(values), tf.transpose(counts)), (start, start))
    errors /= (count := tf.maximum(counts[:, -1:] - 1, 1))
    weights = tf.nn.softmax(-count * tf.math.log(errors + 1e-300))
    return [gaps.total(weights * each) for each in (levels, SMOOTHINGS, errors)]
