"""Chronos-2 as a member. It learns nothing: each forecast comes from the span alone."""

import numpy as np

from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps, tokens, transformer
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.pretrained.graph import WeightsFile
from tensorrail.models.pretrained.weights import CHRONOS_2
from tensorrail.settings.forecasters import Chronos
from tensorrail.tasks.series.quantiles import LEVELS, MIDDLE, interpolation

REACH = 3  # From the median, in multiples of the largest value seen.


def fit_chronos(settings: Chronos, request: FitRequest) -> Fitted:
    if request.encoding.windowing.horizon > tokens.LONGEST_HORIZON:
        raise UserError(f"window.horizon: chronos forecasts at most {tokens.LONGEST_HORIZON:,} steps at once")
    encoding, file = request.encoding, WeightsFile(CHRONOS_2.or_in(settings.folder, settings.sha256))
    columns, length = encoding.schema.inputs, encoding.windowing.length
    if "input_patch_embedding.hidden_layer.weight" not in file.names:
        raise UserError(f"the weights in {settings.folder} are not those of Chronos-2; name another folder")

    def answer(raw: tf.Tensor, weights: list[tf.Tensor]) -> tf.Tensor:
        target = gaps.without_freak(raw[:, :length, 0], encoding.windowing.season)
        series = [tf.concat([target, raw[:, length:, 0]], axis=1)]
        for place, column in enumerate(columns[1:], 1):
            values, count = raw[..., place], len(column.categories)
            series.append(
                _target_by_category(values, series[0], count) if count else _if_varied(values, length)
            )
        stacked = tf.stack(series, axis=1)
        model = transformer.Transformer(dict(zip(file.names, weights, strict=True)), len(columns))
        quantiles = model.forecast(
            stacked[..., :length][..., -transformer.TIME_SCALE :], stacked[..., length:]
        )
        quantiles = tf.sort(quantiles, axis=-1) @ interpolation(np.array(transformer.LEVELS), LEVELS)
        # After a few values, the outer quantiles can be hundreds of times any of them, and sway the mean.
        median = quantiles[..., MIDDLE, None]
        reach = REACH * tf.reduce_max(gaps.filled(tf.abs(raw[:, :length, :1])), axis=1, keepdims=True)
        return tf.clip_by_value(quantiles, median - reach, median + reach)

    return Fitted(answer, file)


def _if_varied(values: tf.Tensor, length: int) -> tf.Tensor:
    """A column that has had one value keeps it: its first change has no known effect, and no scale."""
    usual = gaps.mean(values[:, :length])
    steady = gaps.total(tf.abs(values[:, :length] - usual)) <= 1e-9 * tf.abs(usual)
    return tf.where(steady, usual + 0 * values, values)


def _target_by_category(codes: tf.Tensor, target: tf.Tensor, categories: int) -> tf.Tensor:
    """Text enters as the target's mean where it stood, drawn by one row's worth to the overall mean."""
    cases = tf.shape(codes)[0]
    slots = tf.cast(gaps.filled(codes, -1), tf.int32) + 1 + (categories + 1) * tf.range(cases)[:, None]
    sums, counts = (
        tf.gather(tf.math.unsorted_segment_sum(terms, slots, cases * (categories + 1)), slots)
        for terms in (gaps.filled(target), gaps.present(target))
    )
    return gaps.blanked((sums + gaps.mean(target)) / (counts + 1), tf.math.is_nan(codes))
