"""The recurrent layer against Keras's, and against the textbook equations where Keras has no such option."""

import numpy as np
import pytest

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.dropout import dropout_mask
from tensorrail.models.networks.initializers import Initializers
from tensorrail.models.networks.recurrent import RecurrentLayer
from tensorrail.settings.networks import Lstm, Recurrent

STEPS, CHANNELS, UNITS = 4, 3, 5
# One batch for each layout.
SMALL_BATCH, LARGE_BATCH = 2, 7
KERAS_LAYERS = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}


def noise(*shape):
    return np.random.default_rng(shape).normal(scale=0.7, size=shape).astype(np.float32)


def random_layer(settings, every_step=True):
    layer = RecurrentLayer(settings, UNITS, every_step, Initializers(settings, 0), "layer")
    layer.build((None, STEPS, CHANNELS))
    layer.set_weights([noise(*weight.shape) for weight in layer.weights])
    return layer


def outputs_and_gradients(function, inputs, layer):
    weights = [weight.value for weight in layer.weights]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = function(inputs)
        loss = tf.reduce_sum(outputs * noise(*outputs.shape))
    return [outputs, *tape.gradient(loss, [inputs, *weights])]


def assert_agree(layer, reference, reference_layer, batch, key=None):
    inputs = tf.constant(noise(batch, STEPS, CHANNELS))
    compiled = tf.function(outputs_and_gradients, jit_compile=True, autograph=False)
    found = compiled(lambda inputs: layer(inputs, key=key), inputs, layer)
    for ours, expected in zip(found, outputs_and_gradients(reference, inputs, reference_layer), strict=True):
        np.testing.assert_allclose(ours, tf.convert_to_tensor(expected), atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize(("batch", "every_step"), [(SMALL_BATCH, False), (LARGE_BATCH, True)])
@pytest.mark.parametrize("kind", KERAS_LAYERS)
def test_outputs_and_gradients_are_those_of_keras(kind, batch, every_step):
    layer = random_layer(Lstm(kind=kind) if kind == "lstm" else Recurrent(kind=kind), every_step)
    plain = KERAS_LAYERS[kind](UNITS, return_sequences=every_step)
    plain.build((None, STEPS, CHANNELS))
    plain.set_weights(layer.get_weights())
    assert_agree(layer, plain, plain, batch)


@pytest.mark.parametrize(("batch", "mask"), [(SMALL_BATCH, "per_step"), (LARGE_BATCH, "per_sequence")])
def test_lstm_options_follow_their_equations(batch, mask):
    options = {"peepholes": True, "cell_clip": 0.6, "projection_units": 2, "projection_clip": 0.3}
    layer = random_layer(Lstm(kind="lstm", state_dropout=0.3, dropout_mask=mask, **options))
    kernel, recurrent_kernel, bias, peepholes, projection = (weight.value for weight in layer.weights)
    key = tf.constant(5, tf.uint32)
    masks = dropout_mask((batch, STEPS if mask == "per_step" else 1, 2), 0.3, key) * tf.ones([STEPS, 1])

    def textbook(inputs):
        outputs, memory = [tf.zeros([batch, 2])], tf.zeros([batch, UNITS])
        for step in range(STEPS):
            gates = inputs[:, step] @ kernel + (outputs[-1] * masks[:, step]) @ recurrent_kernel + bias
            write, forget, candidate, read = tf.split(gates, 4, axis=1)
            written = tf.sigmoid(write + peepholes[0] * memory) * tf.tanh(candidate)
            memory = tf.clip_by_value(
                tf.sigmoid(forget + peepholes[1] * memory) * memory + written, -0.6, 0.6
            )
            output = tf.sigmoid(read + peepholes[2] * memory) * tf.tanh(memory)
            outputs.append(tf.clip_by_value(output @ projection, -0.3, 0.3))
        return tf.stack(outputs[1:], axis=1)

    assert_agree(layer, textbook, layer, batch, key)


def test_worked_rnn():
    network = build_network(Recurrent(kind="rnn", units=[2]), (2, 1), 1, every_step=True, seed=0)
    weights = [[0.5, 0.6]], [[0.1, 0.2], [0.3, 0.4]], [0.1, -0.1], [[1.0], [2.0]], [0.1]
    network.set_weights([np.array(values) for values in weights])
    outputs = network(tf.constant([[[1.0], [2.0]]]))
    np.testing.assert_allclose(np.ravel(outputs), [1.56128388, 2.72707101], rtol=1e-6)


def test_forget_bias_is_the_second_gates():
    settings = Lstm(kind="lstm", units=[2], forget_bias=3.0, initial_bias=0.5)
    layer = build_network(settings, (2, 1), 1, every_step=False, seed=0).get_layer("lstm_1")
    assert layer.get_weights()[2].tolist() == [0.5, 0.5, 3, 3, 0.5, 0.5, 0.5, 0.5]
