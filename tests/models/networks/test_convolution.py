import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tensorrail.models.backend import tf
from tensorrail.models.networks.convolution import spectral_convolution, spectrum_pays


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 7))
@example(14, 14, 5)
def test_the_spectral_route_gives_the_direct_outputs_and_gradients(height, width, side):
    random = np.random.default_rng(0)
    shapes = (2, height, width, 3), (side, side, 3, 4), (2, height, width, 4)
    inputs, kernel, d_outputs = (tf.constant(random.normal(size=shape), tf.float32) for shape in shapes)

    def results(convolve):
        with tf.GradientTape() as tape:
            tape.watch([inputs, kernel])
            outputs = convolve(inputs, kernel)
        return [outputs, *tape.gradient(outputs, [inputs, kernel], d_outputs)]

    direct = results(lambda inputs, kernel: tf.nn.conv2d(inputs, kernel, 1, "SAME"))
    for ours, expected in zip(results(spectral_convolution), direct, strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_it_is_for_large_kernels_over_many_channels_of_small_images():
    assert spectrum_pays((50, 14, 14, 32), (5, 5, 32, 64))
    assert not spectrum_pays((50, 14, 14, 32), (3, 3, 32, 64))
    assert not spectrum_pays((50, 28, 28, 1), (5, 5, 1, 32))
    assert not spectrum_pays((50, 64, 64, 256), (7, 7, 256, 256))
