"""The global network as a member: one network, trained across all the series on the quantile loss."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.backend import tf
from tensorrail.models.forecasters import gaps
from tensorrail.models.forecasters.features import Features, Featurizer, scaled_outcomes, unscaled
from tensorrail.models.forecasters.network import GlobalNetwork
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.networks.cases import Cases
from tensorrail.models.training.fit import fit
from tensorrail.settings.forecasters import Global
from tensorrail.tasks.series.quantiles import LEVELS
from tensorrail.tasks.series.spans import Spans, outcomes

MOST_VALUES = 2**26  # The inputs of the training cases are made once, and kept.
VALUES_AT_ONCE = 2**20
MOST_VALIDATION = 4096
RECENCY = 2.0  # A series' last origin is e to this power times as likely to be drawn as its first.


def fit_global(settings: Global, request: FitRequest) -> Fitted:
    dataset, encoding, train = request.dataset, request.encoding, request.settings
    history = request.train + 1 - dataset.bounds(request.train)[0]
    featurize = Featurizer(encoding, int(np.quantile(history, 0.9)), np.bincount(dataset.timeline()[2]).max())
    span = tf.TensorSpec(
        [None, featurize.reach + encoding.windowing.horizon, encoding.raw_spec.shape[2]], tf.float64
    )
    traced = tf.function(featurize, autograph=False).get_concrete_function(span)
    whole, by_step = (each.shape[1:] for each in traced.structured_outputs[:2])
    network = GlobalNetwork(settings, whole[0], by_step[0], by_step[1], train.seed)

    def cases(origins: np.ndarray) -> Cases:
        spans, horizon = Spans(dataset, encoding.schema), encoding.windowing.horizon
        last_part, size = (
            dataset.parts[origins + 1].max(),
            VALUES_AT_ONCE // span.shape[1:].num_elements() + 1,
        )
        distinct, which = np.unique(origins, return_inverse=True)
        inputs, targets = [], []
        for chunk in np.split(distinct, range(size, len(distinct), size)):
            features = traced(tf.constant(spans.cut(chunk, featurize.reach, horizon)))
            inputs.append(_flat(features))
            targets.append(scaled_outcomes(outcomes(dataset, chunk, horizon, last_part), features))
        return _kept(tf.concat(inputs, 0), tf.concat(targets, 0), tf.constant(which))

    def answer(raw: tf.Tensor, weights: list[tf.Tensor]) -> tf.Tensor:
        features = featurize(raw)
        return unscaled(network.forward(weights, (), _flat(features)).outputs, features)

    held_out = request.validation
    curves = fit(
        network,
        cases(_drawn(dataset, request.train, MOST_VALUES // network.case_shape[0], train.seed)),
        None if held_out is None else cases(held_out[:: len(held_out) // MOST_VALIDATION + 1]),
        train,
        _quantile_loss,
        request.checkpoints,
        request.logs,
        request.title,
        stop_at=request.stop_at,
    )
    return Fitted(answer, network.arrays(), curves)


def _drawn(dataset: Dataset, origins: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The origins to train on, with repeats. The later ones of each series come up more often."""
    starts = dataset.bounds(origins)[0]
    latest = origins[np.searchsorted(starts, starts, side="right") - 1]
    chances = np.cumsum(np.exp(RECENCY * (origins + 1 - starts) / (latest + 1 - starts)))
    count = min(4 * len(origins), most)
    marks = (np.arange(count) + np.random.default_rng(seed).random(count)) * chances[-1] / count
    return origins[np.minimum(np.searchsorted(chances, marks), len(origins) - 1)]


def _kept(inputs: tf.Tensor, targets: tf.Tensor, which: tf.Tensor) -> Cases:
    def batch(indices: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, None]:
        rows = tf.gather(which, indices)
        return tf.gather(inputs, rows), tf.gather(targets, rows), None

    return Cases(len(which), batch)


def _flat(features: Features) -> tf.Tensor:
    by_step = tf.reshape(features.by_step, [-1, features.by_step.shape[1:].num_elements()])
    return tf.concat([features.whole, by_step], axis=1)


def _quantile_loss(outputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
    excess, levels = gaps.filled(targets)[..., None] - outputs, LEVELS.astype(np.float32)
    losses = tf.reduce_mean(tf.maximum(levels * excess, (levels - 1) * excess), axis=-1)
    known = gaps.present(targets)
    return 2 * tf.reduce_sum(losses * known) / tf.maximum(tf.reduce_sum(known), 1)
