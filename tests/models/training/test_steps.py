"""Each way of running a step against Keras's own loop."""

import numpy as np
import pytest

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.cases import Cases
from tensorrail.models.training.fit import fit
from tensorrail.models.training.steps import compiled_steps, shard_sizes
from tensorrail.settings.networks import Convolutional, Dense, Lstm
from tensorrail.settings.train import Train

PENALTY = {"kernel_regularizer": keras.regularizers.L1L2(l1=0.001, l2=0.01 / 2)}


def plain_dense(units):
    return [keras.layers.Dense(units, "tanh", **PENALTY)]


def plain_lstm(units):
    return [keras.layers.LSTM(units, recurrent_regularizer=PENALTY["kernel_regularizer"], **PENALTY)]


def plain_convolution(filters):
    convolution = keras.layers.Conv2D(filters, 3, padding="same", activation="tanh", **PENALTY)
    return [convolution, keras.layers.MaxPooling2D(), keras.layers.Flatten()]


def convolutional(filters):
    return Convolutional(kind="convolutional", filters=[filters], units=[], activation="tanh")


@pytest.mark.parametrize(
    ("model", "plain", "shape", "shards"),
    [
        (Dense(kind="dense", units=[5], activation="tanh"), plain_dense(5), (3,), (33,)),
        (Dense(kind="dense", units=[600], activation="tanh"), plain_dense(600), (500,), (17, 16)),
        (Lstm(kind="lstm", units=[128]), plain_lstm(128), (4, 2), (17, 16)),
        (convolutional(2), plain_convolution(2), (6, 6, 1), (33,)),
        (convolutional(32), plain_convolution(32), (16, 16, 4), (17, 16)),
    ],
    ids=["one program", "sharded dense", "sharded lstm", "convolution", "sharded convolution"],
)
def test_steps_give_the_losses_and_weights_of_keras(model, plain, shape, shards):
    random = np.random.default_rng(0)
    inputs, codes = tf.constant(random.normal(size=(33, *shape)), tf.float32), tf.range(33) % 3
    weights = tf.constant(random.random(33), tf.float32)
    network = build_network(model, shape, 3, False, seed=0)
    reference = keras.Sequential([keras.Input(shape), *plain, keras.layers.Dense(3, **PENALTY)])
    reference.set_weights(network.get_weights())
    settings = Train(steps=2, batch_size=33, optimizer="sgd", learning_rate=0.1, l1=0.001, l2=0.01)
    assert compiled_steps(network, settings, "softmax_cross_entropy", 33).shards == shards

    cases = Cases(33, lambda indices: tuple(tf.gather(part, indices) for part in (inputs, codes, weights)))
    history = fit(network, cases, cases, settings, "softmax_cross_entropy", None, None, None)

    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    reference.compile(keras.optimizers.SGD(0.1), loss, run_eagerly=True)
    losses = [float(loss(codes, reference(inputs), weights))]
    for _ in range(2):
        reference.train_on_batch(inputs, codes, weights)
        losses.append(float(loss(codes, reference(inputs), weights)))
    assert history.train_loss == pytest.approx(losses[:2], rel=1e-4)
    assert history.validation_loss == pytest.approx(losses[1:], rel=1e-4)
    for ours, expected in zip(network.get_weights(), reference.get_weights(), strict=True):
        # L1 pushes a weight that rounding left on the other side of 0 the other way, by 2 × rate × l1.
        np.testing.assert_allclose(ours, expected, atol=2.1e-4)
        assert np.abs(ours - expected).mean() < 1e-6


def test_only_large_steps_are_split_and_no_case_is_lost():
    assert shard_sizes(32, work=10_000) == [32]
    assert shard_sizes(8, work=10**9) == [8]
    assert shard_sizes(101, work=10**7) == [51, 50]
    assert shard_sizes(1024, work=10**7) == [128] * 8
