import numpy as np
import pytest

from tensorrail.models.backend import keras, tf
from tensorrail.models.training.optimizers import OPTIMIZERS, first_state, moving_average, update
from tensorrail.settings.train import Train


@pytest.mark.parametrize("clip", [None, 1.5])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_updates_are_those_of_keras(name, clip):
    random = np.random.default_rng(0)
    momentum = {"momentum": 0.8} if name == "momentum" else {}
    settings = Train(steps=1, optimizer=name, gradient_clip=clip, **momentum)
    config = {"learning_rate": 0.3, "global_clipnorm": clip, **momentum}
    reference = keras.optimizers.get({"class_name": name.replace("momentum", "sgd"), "config": config})
    state, variable = first_state(tf.zeros(4), settings), keras.Variable(np.zeros(4, np.float32))
    for step in range(8):
        gradient = tf.constant(random.normal(size=4) * [1, 1, 1e-4, 0], tf.float32)
        state = update(state, gradient, tf.constant(0.3), tf.constant(float(step)), settings)
        reference.apply([gradient], [variable])
    np.testing.assert_allclose(state.weights, variable.numpy(), rtol=1e-4)


def test_worked_moving_average():
    average, found = tf.constant(0.0), []
    for value, step in [(5.0, 0.0), (10.0, 1000.0), (10.0, 1000.0)]:
        average = moving_average(average, tf.constant(value), 0.99, tf.constant(step))
        found.append(float(average))
    assert found == pytest.approx([4.5, 4.555, 4.60945])
