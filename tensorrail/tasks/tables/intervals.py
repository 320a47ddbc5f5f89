"""A regression's intervals: quantiles of its held-out errors, among predictions of a like size."""

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.card import Bands
from tensorrail.models.interpolation import interpolate

ENDS = {"lower_80": 0.1, "upper_80": 0.9, "lower_95": 0.025, "upper_95": 0.975}
GROUP_ROWS, MOST_GROUPS = 200, 12


def fit_bands(actual: np.ndarray, predicted: np.ndarray) -> Bands:
    order = np.argsort(predicted, kind="stable")
    groups = np.array_split(order, np.clip(len(order) // GROUP_ROWS, 1, MOST_GROUPS))
    # Weibull's rule puts the k-th of n errors at k / (n + 1), the chance that a new one is below it.
    errors = [
        np.quantile((actual - predicted)[rows], list(ENDS.values()), method="weibull") for rows in groups
    ]
    return Bands(
        predictions=[float(np.median(predicted[rows])) for rows in groups],
        errors=dict(zip(ENDS, np.transpose(errors).tolist(), strict=True)),
        never_negative=bool(actual.min() >= 0),
    )


def interval_ends(predicted: tf.Tensor | np.ndarray, bands: Bands | None) -> dict[str, tf.Tensor]:
    """Each is [cases], and on its side of the prediction. A model of format 1 has none."""
    if bands is None:
        return {}
    errors = np.array([np.clip(bands.errors[end], *_side(level)) for end, level in ENDS.items()])
    predicted = tf.cast(predicted, tf.float64)[:, None]
    knots = np.tile(bands.predictions, (len(ENDS), 1))
    ends = predicted + interpolate(tf.tile(predicted, [1, len(ENDS)]), knots, errors)
    if bands.never_negative:
        ends = tf.maximum(ends, tf.minimum(predicted, 0))
    return dict(zip(ENDS, tf.unstack(ends, len(ENDS), axis=1), strict=True))


def _side(level: float) -> tuple[float, float]:
    return (-np.inf, 0) if level < 0.5 else (0, np.inf)
