import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from tensorrail.data.resizing import resize, resize_picture


@pytest.fixture(scope="module")
def in_a_graph():
    from tensorrail.models.backend import tf

    spec = tf.TensorSpec([None, None, None, 3], tf.uint8)
    return tf.function(lambda images: resize(images, [12, 8, 3], tf.experimental.numpy), [spec])


@given(height=st.integers(2, 99), width=st.integers(2, 99))
@example(height=24, width=16)
@example(height=12, width=8)
def test_a_file_and_an_export_get_the_bytes_of_pillow(in_a_graph, height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (1, height, width, 3), np.uint8)
    expected = np.asarray(Image.fromarray(pixels[0]).resize((8, 12), Image.Resampling.BILINEAR))
    np.testing.assert_array_equal(resize_picture(Image.fromarray(pixels[0]), [12, 8, 3]), expected)
    np.testing.assert_array_equal(in_a_graph(pixels)[0], expected)
