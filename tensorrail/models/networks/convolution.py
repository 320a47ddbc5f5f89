"""Keras's convolution, trained through the Fourier transform where that takes far fewer multiplications.

For each frequency a convolution is one product over the channels, whatever the kernel's size. The images are
small, so the transforms are matrix products too, which are fast and have gradients.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tensorrail.models.backend import GPU, keras, tf
from tensorrail.models.networks.products import factor_type

# The transforms are bound by memory, so they pay only past this saving in multiplications.
LEAST_SAVING = 3
# The most values in a transformed kernel. A larger one would fall out of the processor's cache.
LARGEST_SPECTRUM = 2**21


class Convolution(keras.layers.Conv2D):
    """Prediction, where the batch's size is left open, always takes the direct route."""

    def convolution_op(self, inputs: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        suits = self.padding == "same" and self.strides == (1, 1) and inputs.shape[0] and not GPU
        if suits and spectrum_pays(inputs.shape, kernel.shape):
            places, patch = inputs.shape[:-1].num_elements(), kernel.shape[:-1].num_elements()
            dtype = factor_type(places, (patch, self.filters))
            return tf.cast(spectral_convolution(tf.cast(inputs, dtype), tf.cast(kernel, dtype)), tf.float32)
        return super().convolution_op(inputs, kernel)


def spectrum_pays(input_shape: tuple[int, ...], kernel_shape: tuple[int, ...]) -> bool:
    (batch, height, width, channels), (side, _, _, filters) = input_shape, kernel_shape
    rows, columns = (height + side // 2) // 2 + 1, width + side // 2
    spectrum = 3 * rows * columns * channels * filters
    transforms = 2 * rows * width * (height + 3 * columns) * (channels + filters)
    direct = height * width * side**2 * channels * filters
    return spectrum <= LARGEST_SPECTRUM and direct >= LEAST_SAVING * (
        spectrum * (1 + side**2 / batch) + transforms
    )


def spectral_convolution(inputs: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """What `tf.nn.conv2d` gives with a stride of 1 and `same` padding."""
    (batch, height, width, channels), (side, _, _, filters) = inputs.shape, kernel.shape
    transforms = _Transforms(
        *(matrix.astype(inputs.dtype.as_numpy_dtype) for matrix in _transforms(height, width, side))
    )
    kernels = tf.reshape(
        tf.matmul(transforms.kernel, tf.reshape(kernel, [side**2, -1])), [-1, channels, filters]
    )

    values = tf.matmul(transforms.down, tf.reshape(tf.transpose(inputs, [1, 2, 0, 3]), [height, -1]))
    values = tf.matmul(transforms.across, tf.reshape(values, [-1, 2 * width, batch * channels]))
    values = tf.matmul(tf.reshape(values, [-1, batch, channels]), kernels)
    values = tf.matmul(
        transforms.back_across, tf.reshape(values, [-1, len(transforms.across), batch * filters])
    )
    values = tf.matmul(transforms.back_down, tf.reshape(values, [-1, width * batch * filters]))
    return tf.transpose(tf.reshape(values, [height, width, batch, filters]), [2, 0, 1, 3])


class _Transforms(NamedTuple):
    """Real matrices. Between the two directions a complex number is 2 real ones, and for the product 3."""

    kernel: np.ndarray
    down: np.ndarray
    across: np.ndarray
    back_across: np.ndarray
    back_down: np.ndarray


@cache
def _transforms(height: int, width: int, side: int) -> _Transforms:
    # With this much padding, what wraps round an edge meets only zeros.
    rows, columns = height + side // 2, width + side // 2
    # A real image's spectrum is symmetric: half the rows are kept, and count twice unless their own mirror.
    kept = rows // 2 + 1
    counts = np.where(2 * np.arange(kept) % rows == 0, 1, 2)

    offsets = (side - 1) // 2 - np.arange(side)
    kernel = np.kron(_waves(rows, offsets)[:kept], _waves(columns, offsets))
    down, across = _waves(rows, np.arange(height))[:kept], _waves(columns, np.arange(width))
    down = np.stack([down.real, down.imag], axis=1)
    across = np.stack([np.hstack([across.real, -across.imag]), np.hstack([across.imag, across.real])], axis=1)

    # Gauss's product: (a + bi)(c + di) = (p - r) + (p + q)i, with p = (a + b)c, q = a(d - c), r = b(c + d).
    matrices = _Transforms(
        kernel=np.stack([kernel.real, kernel.imag - kernel.real, kernel.real + kernel.imag], axis=1),
        down=down,
        across=np.array([[1, 1], [1, 0], [0, 1]]) @ across,
        back_across=np.array([[1, 1], [0, 1], [-1, 0]]) @ across,
        back_down=down * counts[:, None, None] / (rows * columns),
    )
    flat = _Transforms(*(matrix.reshape(-1, matrix.shape[-1]).astype(np.float32) for matrix in matrices))
    return flat._replace(back_across=flat.back_across.T, back_down=flat.back_down.T)


def _waves(period: int, places: np.ndarray) -> np.ndarray:
    """The discrete Fourier transform's matrix, [period, places]."""
    return np.exp(-2j * np.pi * np.outer(np.arange(period), places) / period)
