"""Large matrix products in training, which are up to twice as fast with their factors rounded to bfloat16.

The terms are added in float32, and the sum is rounded once. The weights, the optimizer, validation and
prediction stay in float32.
"""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from numpy._core._multiarray_umath import __cpu_features__

from tensorrail.models.backend import GPU, tf

# Held to older instructions by one of these, oneDNN would abort at a bfloat16 product.
_LIMITED = any(os.environ.get(f"{name}_MAX_CPU_ISA") for name in ("ONEDNN", "DNNL"))
HAS_BFLOAT16 = bool(__cpu_features__.get("AVX512BF16")) and not GPU and not _LIMITED
# Below these, rounding the factors takes about as long as it saves.
LEAST_MULTIPLICATIONS, LEAST_ROWS, LEAST_WEIGHTS, LEAST_SIDE = 2e6, 64, 128**2, 64
# A matrix of this many weights is beyond the processor's cache, so halving its size pays for fewer rows.
UNCACHED_WEIGHTS, LEAST_ROWS_UNCACHED = 2**20, 16

_ROUNDING = ContextVar("rounding", default=False)


@contextmanager
def rounding(allowed: bool) -> Iterator[None]:
    """Whether the layers that are called within may round their factors."""
    token = _ROUNDING.set(allowed)
    try:
        yield
    finally:
        _ROUNDING.reset(token)


def factor_type(rows: int, matrix_shape: Sequence[int], times: int = 1) -> tf.DType:
    """The type in which to multiply this many rows by such a matrix, this many times."""
    weights = math.prod(matrix_shape)
    pays = (
        rows * weights >= LEAST_MULTIPLICATIONS
        and rows * times >= (LEAST_ROWS if weights < UNCACHED_WEIGHTS else LEAST_ROWS_UNCACHED)
        and weights >= LEAST_WEIGHTS
        and min(matrix_shape) >= LEAST_SIDE
    )
    return tf.bfloat16 if pays and _ROUNDING.get() else tf.float32


def rounded_product(left: tf.Tensor, right: tf.Tensor, transpose_b: bool = False) -> tf.Tensor:
    """`left @ right` in float32, from bfloat16 factors."""
    factors = tf.cast(left, tf.bfloat16), tf.cast(right, tf.bfloat16)
    return tf.cast(tf.matmul(*factors, transpose_b=transpose_b), tf.float32)


def rounded_matrix_gradient(rows: tf.Tensor, d_products: tf.Tensor) -> tf.Tensor:
    """For `products = rows @ matrix`."""
    # XLA would fold a bare transpose into the product, and then work that out in float32.
    columns = tf.pad(tf.transpose(tf.cast(rows, tf.bfloat16)), [[0, 1], [0, 0]])
    return rounded_product(columns, d_products)[:-1]
