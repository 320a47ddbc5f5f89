import numpy as np
import pytest

from tensorrail.models.backend import keras, tf
from tensorrail.models.networks.build import build_network
from tensorrail.settings.networks import Convolutional, Dense, Linear, Lstm, Recurrent

MODELS = {
    "linear": (Linear(kind="linear"), (6, 2)),
    "dense": (Dense(kind="dense", dropout=0.2), (3,)),
    "convolutional": (Convolutional(kind="convolutional", filters=[2, 3]), (8, 9, 3)),
    "convolutional over steps": (Convolutional(kind="convolutional", filters=[2]), (8, 2)),
    "gru over rows": (Recurrent(kind="gru", units=[3, 2], input_units=4), (4, 5, 2)),
    "lstm": (Lstm(kind="lstm", units=[3], peepholes=True, projection_units=2), (5, 1)),
}


def random_inputs(shape):
    return tf.constant(np.random.default_rng(0).normal(size=(5, *shape)), tf.float32)


@pytest.mark.parametrize("name", MODELS)
def test_networks_repeat_reload_and_export(name, tmp_path):
    settings, shape = MODELS[name]
    first, again, other = (build_network(settings, shape, 3, False, seed) for seed in (1, 1, 2))
    paths = [tmp_path / f"{number}.weights.h5" for number in range(3)]
    for network, path in zip((first, again, other), paths, strict=True):
        network.save_weights(path)
    assert paths[0].read_bytes() == paths[1].read_bytes() != paths[2].read_bytes()

    other.load_weights(paths[0])
    module = tf.Module()
    module.weights = [weight.value for weight in other.weights]
    module.predict = tf.function(other.call, input_signature=[tf.TensorSpec([None, *shape])], autograph=False)
    tf.saved_model.save(module, tmp_path / "export")
    exported = tf.saved_model.load(tmp_path / "export")
    outputs = exported.predict(random_inputs(shape))
    assert outputs.shape == (5, 3)
    np.testing.assert_allclose(outputs, first(random_inputs(shape)), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "activation"),
    [
        ({"kernel_size": 5, "padding": "same"}, "relu"),
        ({"kernel_size": 2, "stride": 2, "padding": "valid"}, "tanh"),
    ],
)
def test_convolutions_give_the_outputs_and_gradients_of_the_usual_order(options, activation):
    settings = Convolutional(kind="convolutional", filters=[4], units=[], activation=activation, **options)
    network = build_network(settings, (9, 8, 2), 3, False, seed=0)
    convolution = keras.layers.Conv2D(
        4, settings.kernel_size, settings.stride, settings.padding, activation=activation
    )
    stack = [convolution, keras.layers.MaxPooling2D(), keras.layers.Flatten(), keras.layers.Dense(3)]
    plain = keras.Sequential([keras.Input((9, 8, 2)), *stack])
    plain.set_weights(network.get_weights())

    def results(model):
        with tf.GradientTape() as tape:
            outputs = model(random_inputs((9, 8, 2)))
            loss = tf.reduce_sum(outputs**2)
        return [outputs, *tape.gradient(loss, model.weights)]

    for ours, expected in zip(results(network), results(plain), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("initializer", "truncated"), [("normal", False), ("truncated_normal", True)])
def test_initializers(initializer, truncated):
    settings = Linear(kind="linear", initializer=initializer, initial_deviation=0.2, initial_bias=0.25)
    kernel, bias = build_network(settings, (100,), 100, False, seed=0).get_weights()
    # Cutting a normal distribution at two deviations leaves 0.88 of its deviation.
    assert kernel.std() == pytest.approx(0.2 * (0.88 if truncated else 1), rel=0.03)
    assert (np.abs(kernel).max() <= 0.4) == truncated
    assert (bias == 0.25).all()


def test_layers_of_one_shape_start_differently_and_may_have_no_bias():
    weights = build_network(Dense(kind="dense", units=[4], bias=False), (4,), 4, False, seed=0).get_weights()
    assert [weight.shape for weight in weights] == [(4, 4), (4, 4)]
    assert (weights[0] != weights[1]).all()


@pytest.mark.parametrize(
    ("option", "needed"),
    [
        ({"dropout": 0.5}, "input_units"),
        ({"input_activation": "relu"}, "input_units"),
        ({"projection_clip": 1.0}, "projection_units"),
    ],
)
def test_a_setting_for_a_missing_layer_is_refused(option, needed):
    with pytest.raises(ValueError, match=needed):
        Lstm(kind="lstm", **option)
