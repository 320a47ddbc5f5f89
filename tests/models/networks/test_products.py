"""Training with bfloat16 products against training without."""

from dataclasses import replace

import numpy as np
import pytest

from tensorrail.models.backend import tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.products import HAS_BFLOAT16, factor_type, rounded_product, rounding
from tensorrail.models.training.flat import as_arrays, flatten
from tensorrail.models.training.optimizers import first_state
from tensorrail.models.training.steps import compiled_steps
from tensorrail.settings.networks import Convolutional, Dense, Lstm, Recurrent
from tensorrail.settings.train import Train

BATCH = 129
LSTM_OPTIONS = {"peepholes": True, "projection_units": 129, "state_dropout": 0.2, "input_units": 65}


def test_only_large_products_in_training_are_rounded():
    assert factor_type(256, (256, 256)) == tf.float32
    with rounding(True):
        assert factor_type(256, (256, 256)) == tf.bfloat16
        assert factor_type(16, (64, 256)) == tf.float32
        assert factor_type(16, (256, 1024)) == tf.float32
        assert factor_type(16, (256, 1024), times=20) == tf.bfloat16
        assert factor_type(16, (2048, 2048)) == tf.bfloat16
        assert factor_type(4096, (64, 64)) == tf.float32
        assert factor_type(4096, (4096, 10)) == tf.float32
    assert factor_type(256, (256, 256)) == tf.float32


@pytest.mark.skipif(not HAS_BFLOAT16, reason="the processor has no bfloat16 products")
@pytest.mark.parametrize("xla", [False, True])
def test_the_terms_are_added_in_float32(xla):
    """In bfloat16, 256 + 1 is 256."""
    product = tf.function(rounded_product, jit_compile=xla, autograph=False)
    assert np.unique(product(tf.ones([16, 1024]), tf.ones([1024, 64]))).tolist() == [1024]


@pytest.mark.skipif(not HAS_BFLOAT16, reason="the processor has no bfloat16 products")
@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (Dense(kind="dense", units=[301, 300], activation="tanh"), (333,)),
        (Lstm(kind="lstm", units=[136], **LSTM_OPTIONS), (3, 2)),
        pytest.param(Recurrent(kind="gru", units=[200, 200]), (3, 2), marks=pytest.mark.routine),
        (
            Convolutional(
                kind="convolutional", filters=[64], kernel_size=5, pool_size=1, units=[], activation="tanh"
            ),
            (14, 14, 64),
        ),
    ],
    ids=["dense", "lstm", "gru", "convolution"],
)
def test_rounding_changes_a_step_by_little_and_a_score_not_at_all(model, shape):
    inputs = tf.constant(np.random.default_rng(0).normal(size=(BATCH, *shape)), tf.float32)
    batch, settings = (inputs, tf.range(BATCH) % 3, None), Train(steps=1, optimizer="sgd")
    network = build_network(model, shape, 3, False, seed=0)
    weights = flatten([variable.value for variable in network.weights])
    one_step = tf.ones(1), tf.constant(0), tf.constant(1), tf.constant(0, tf.uint32)

    def gradients(steps):
        state, _, _ = steps.run(first_state(weights, settings), (), batch, *one_step)
        return as_arrays(network, weights - state.weights)

    rounded = compiled_steps(network, settings, "softmax_cross_entropy", BATCH)
    exact = replace(rounded, rounds=False)
    # The terms of a bias's gradient nearly cancel in a balanced batch, and their rounding errors do not.
    floor = 0.002 * max(map(np.linalg.norm, exact_gradients := gradients(exact)))
    for ours, expected in zip(gradients(rounded), exact_gradients, strict=True):
        assert 0 < np.linalg.norm(ours - expected) < 0.03 * np.linalg.norm(expected) + floor
    assert rounded.score(weights, (), batch)[0] == exact.score(weights, (), batch)[0]
