"""Train the tabular network's copies. All see the same batches, each blind to its own fold's rows."""

from collections.abc import Callable

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.folds import in_row_order
from tensorrail.models.graph import Raw
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.models.networks.network import Tensors
from tensorrail.models.tables.bins import ROWS_AT_ONCE
from tensorrail.models.tables.features import PreparedTable, table_of
from tensorrail.models.tables.network import TabularNetwork
from tensorrail.models.tables.smoothing import Smoothing
from tensorrail.models.training.fit import fit
from tensorrail.settings.tables import Tabular

TRIAL = 0.35  # The share of the run after which a network that is plainly losing stops.
SCORED_AT_ONCE = 1024


def fit_tabular(settings: Tabular, request: FitRequest) -> Fitted:
    table, train, judge = table_of(request), request.settings, request.judge
    smoothing, featurizer, target = Smoothing(table), table.featurizer, table.target
    copies = (train.folds or 1) if request.folds is None else table.count
    network = TabularNetwork(settings, smoothing.numbers, smoothing.width, target.start, copies, train.seed)
    numbers, codes = table.features.numbers, tf.constant(table.features.codes)
    starts = range(0, len(numbers), ROWS_AT_ONCE)
    dense = tf.concat(
        [smoothing.dense(tf.constant(numbers[at : at + ROWS_AT_ONCE])) for at in starts], axis=0
    )

    def inputs(rows: tf.Tensor) -> tf.Tensor:
        return smoothing.with_flags(tf.gather(dense, rows), tf.gather(codes, rows))

    def answers(weights: Tensors, values: tf.Tensor) -> tf.Tensor:
        """[cases, copies] or [cases, copies, classes]"""
        outputs = network.forward(weights, (), values).outputs
        found = target.answer(
            tf.reshape(tf.cast(outputs, tf.float64) - target.start, [-1, len(target.start)])
        )
        return tf.reshape(found, [-1, copies, *found.shape[1:]])

    held_out = _held_out(
        table, lambda weights, rows: answers(weights, tf.stack(list(map(inputs, tf.unstack(rows)))))
    )

    learning, checking = _cases(table, copies, inputs)
    places = request.checkpoints, request.logs, request.title
    latest = np.empty(0)

    def error(weights: Tensors) -> float:
        nonlocal latest
        assert judge
        latest = held_out(weights)
        return judge.blended_error(latest)

    def is_losing(done: float) -> bool:
        return bool(judge and done >= TRIAL and judge.is_losing(latest))

    watching = (error, is_losing) if judge and train.patience else (None, None)
    curves = fit(network, learning, checking, train, target.loss, *places, request.stop_at, *watching)

    curves = curves.model_copy(update={"metric": "Tweedie loss" if target.loss == "tweedie" else None})

    def answer(raw: Raw, weights: Tensors) -> tf.Tensor:
        return tf.reduce_mean(answers(weights, smoothing(featurizer(raw))), axis=1)

    return Fitted(answer, network.arrays(), curves, held_out(network.arrays()) if judge else None)


def _cases(
    table: PreparedTable, copies: int, inputs: Callable[[tf.Tensor], tf.Tensor]
) -> tuple[Cases, Cases | None]:
    """To train on, and to validate on. A copy trains outside its fold, and is validated inside it."""
    targets = np.repeat(table.target.learned(table.targets)[:, None], copies, axis=1)
    held = table.folds[:, None] == np.arange(copies)

    def cases(counts: np.ndarray) -> Cases:
        rows = np.flatnonzero(counts.any(axis=1))
        parts = [targets[rows], (counts[rows] / counts[rows].mean()).astype(np.float32)]
        wanted, weights = (tf.constant(each if table.target.is_class else each[..., None]) for each in parts)
        chosen = tf.constant(rows)

        def batch(indices: tf.Tensor) -> Batch:
            return inputs(tf.gather(chosen, indices)), tf.gather(wanted, indices), tf.gather(weights, indices)

        return Cases(len(rows), batch)

    return cases(~held), cases(held) if held.any() else None


def _held_out(
    table: PreparedTable, answers: Callable[[Tensors, tf.Tensor], tf.Tensor]
) -> Callable[[Tensors], np.ndarray]:
    """From weights to each copy's answers for its own fold. `answers` takes the rows [copies, cases]."""
    held = [table.held(fold) for fold in range(table.count)]
    longest = max(map(len, held))
    batches = -(-longest // SCORED_AT_ONCE) or 1
    rows = np.stack([np.resize(each, batches * -(-longest // batches)) for each in held])
    traced = tf.function(answers, autograph=False)

    def held_out(weights: Tensors) -> np.ndarray:
        given = list(map(tf.convert_to_tensor, weights))
        found = np.concatenate([traced(given, tf.constant(part)) for part in np.split(rows, batches, axis=1)])
        return in_row_order(
            [found[: len(each), fold] for fold, each in enumerate(held)], table.folds[table.folds >= 0]
        )

    return held_out
