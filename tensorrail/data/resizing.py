"""Resize images, for training, `predict` and `export` alike.

It is bilinear with antialiasing, in the fixed-point arithmetic of Pillow 13. Every sum is of whole numbers
that float64 holds exactly, so NumPy and TensorFlow give the same bytes on any machine.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

ONE = 2.0**22


def resize(images: Any, shape: Sequence[int], xp: Any = np) -> Any:
    """From uint8 [images, any height, any width, channels] to uint8 [images, *shape].

    Args:
        xp: NumPy, or TensorFlow's version of it inside a `tf.function` with AutoGraph.
    """
    height, width, channels = shape
    column, row = images[0, :, 0, 0], images[0, 0, :, 0]
    down, across = _weights(column, height, xp), xp.transpose(_weights(row, width, xp))
    # Each pass rounds, so their order shows. A tall image loses its rows first.
    rows_first = xp.size(column) - height > xp.maximum(2 * (xp.size(row) - width), 0)
    planes = []
    for channel in range(channels):  # One at a time, as a photograph in float64 is large.
        plane = xp.asarray(images[..., channel], xp.float64)
        if rows_first:
            plane = _product(_product(down, plane, xp), across, xp)
        else:
            plane = _product(down, _product(plane, across, xp), xp)
        planes.append(plane)
    return xp.asarray(xp.stack(planes, axis=-1), xp.uint8)


def _product(left: Any, right: Any, xp: Any) -> Any:
    return xp.floor(xp.matmul(left, right) / ONE + 0.5)


def _weights(line: Any, wanted: int, xp: Any) -> Any:
    """[wanted, pixels of the line]: each old pixel's share of each new one, a triangle around its center."""
    ones = xp.ones_like(line, xp.float64)
    ratio = xp.sum(ones) / wanted
    centers = xp.asarray(np.arange(wanted)[:, None] + 0.5) * ratio
    distances = xp.abs(xp.cumsum(ones) - 1 - centers + 0.5) * (1 / xp.maximum(ratio, 1.0))
    triangles = xp.maximum(1 - distances, 0.0)
    return xp.floor(triangles / xp.sum(triangles, axis=1, keepdims=True) * ONE + 0.5)
