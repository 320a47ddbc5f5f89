"""Resize images, for training, `predict` and `export` alike.

It is bilinear with antialiasing, in the fixed-point arithmetic of Pillow. Every sum is of whole numbers that
float64 holds exactly, so NumPy and TensorFlow give the same bytes on any machine.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

ONE = 2.0**22


def resize(images: Any, shape: Sequence[int], xp: Any = np) -> Any:
    """From uint8 [images, any height, any width, channels] to uint8 [images, *shape].

    Args:
        xp: NumPy, or TensorFlow's version of it, where the given sizes may be known only at run time.
    """
    height, width, channels = shape
    down, across = _weights(images[0, :, 0, 0], height, xp), _weights(images[0, 0, :, 0], width, xp)
    planes = []
    for channel in range(channels):  # One at a time, as a photograph in float64 is large.
        plane = xp.asarray(images[..., channel], xp.float64)
        plane = xp.floor(xp.matmul(plane, xp.transpose(across)) / ONE + 0.5)
        planes.append(xp.floor(xp.matmul(down, plane) / ONE + 0.5))
    return xp.asarray(xp.stack(planes, axis=-1), xp.uint8)


def _weights(line: Any, wanted: int, xp: Any) -> Any:
    """[wanted, pixels of the line]: each old pixel's share of each new one, a triangle around its center."""
    ones = xp.ones_like(line, xp.float64)
    ratio = xp.sum(ones) / wanted
    centers = xp.asarray(np.arange(wanted)[:, None] + 0.5) * ratio
    distances = xp.abs(xp.cumsum(ones) - 1 - centers + 0.5) * (1 / xp.maximum(ratio, 1.0))
    triangles = xp.maximum(1 - distances, 0.0)
    return xp.floor(triangles / xp.sum(triangles, axis=1, keepdims=True) * ONE + 0.5)
