import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorrail.models.backend import tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.dropout import Dropout, dropout_mask, scramble
from tensorrail.settings.networks import Dense, Recurrent


def key(number):
    return scramble(tf.constant(number, tf.uint32))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(0.05, 0.95), st.integers(0, 2**32 - 2))
def test_masks_drop_their_share_and_are_unrelated(rate, number):
    mask, other = (dropout_mask((40_000,), rate, key(number + offset)).numpy() for offset in (0, 1))
    assert np.mean(mask == 0) == pytest.approx(rate, abs=0.015)
    assert mask.max() == pytest.approx(1 / (1 - rate))
    assert abs(np.corrcoef(mask, other)[0, 1]) < 0.03
    assert abs(np.corrcoef(mask[1:], mask[:-1])[0, 1]) < 0.03


@pytest.mark.parametrize("per_sequence", [False, True])
def test_steps_share_a_mask_only_per_sequence(per_sequence):
    dropped = Dropout(0.5, "dropout", per_sequence)(tf.ones([2, 3, 50]), key=key(1)).numpy()
    assert (dropped[:, 0] == dropped[:, 1]).all() == per_sequence
    assert (dropped[0] != dropped[1]).any()


@pytest.mark.parametrize("name", ["dense", "dropout", "input_dropout", "output_dropout", "state_dropout"])
def test_dropout_acts_in_training_alone(name):
    def network(rate):
        recurrent = {"kind": "rnn", "input_units": 8, name: rate}
        model = Dense(kind="dense", dropout=rate) if name == "dense" else Recurrent(**recurrent)
        return build_network(model, (3, 2), 1, every_step=False, seed=0)

    inputs, dropping = tf.ones([4, 3, 2]), network(0.5)
    np.testing.assert_array_equal(dropping(inputs, training=False), network(0.0)(inputs))
    assert len(np.unique(dropping(inputs, key=key(1)))) == 4
