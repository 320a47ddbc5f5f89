import math

import pytest

from tensorrail.models.backend import tf
from tensorrail.models.training.losses import mean_loss, penalty
from tensorrail.settings.train import Train


@pytest.mark.parametrize(
    ("loss", "outputs", "targets", "expected"),
    [
        ("squared", [[1.0], [5.0]], [[2.0], [2.0]], (1 + 9) / 2),
        ("absolute", [[1.0], [5.0]], [[2.0], [2.0]], (1 + 3) / 2),
        ("asymmetric", [[1.0], [5.0]], [[2.0], [2.0]], (1 * 10 + 3 * 2) / 2),
        ("binary_cross_entropy", [[math.log(3)], [math.log(3)]], [1, 0], -math.log(3 / 4 * 1 / 4) / 2),
        ("binary_cross_entropy", [[1000.0]], [0], 1000),
        ("softmax_cross_entropy", [[0.0, math.log(2), math.log(5)]], [1], -math.log(2 / 8)),
        ("softmax_cross_entropy", [[1000.0, 0.0]], [1], 1000),
    ],
)
def test_worked_losses(loss, outputs, targets, expected):
    settings = Train(steps=1, loss="asymmetric", too_low_cost=10.0, too_high_cost=2.0)
    assert float(
        mean_loss(loss, settings, tf.constant(outputs), tf.constant(targets), None)
    ) == pytest.approx(expected)


def test_weights_scale_each_targets_loss():
    outputs, weights = tf.constant([[1.0, 100.0]]), tf.constant([[3.0, 0.0]])
    assert float(mean_loss("absolute", Train(steps=1), outputs, tf.zeros([1, 2]), weights)) == 1.5


@pytest.mark.parametrize(("name", "expected"), [("l1", 5), ("l2", 7.5)])
def test_worked_penalties(name, expected):
    assert float(penalty(tf.constant([[1.0, -2.0], [-3.0, 4.0]]), Train(steps=1, **{name: 0.5}))) == expected


def test_costs_without_their_loss_are_refused():
    with pytest.raises(ValueError, match="without loss: asymmetric"):
        Train(steps=1, too_low_cost=10.0)
