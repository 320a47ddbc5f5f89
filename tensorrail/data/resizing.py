"""Resize images, for training, `predict` and `export` alike.

It is bilinear with antialiasing. Pillow resizes files. An export does its fixed-point arithmetic, in which
every sum is of whole numbers that float64 holds exactly, so the two give the same bytes on any machine.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

ONE = 2.0**22


def resize_picture(image: Image.Image, shape: Sequence[int]) -> np.ndarray:
    """uint8 of that shape. One axis at a time, as Pillow's releases differ in which they take first."""
    height, width, _ = shape
    rows_first = _rows_first(image.height - height, image.width - width, np)
    for size in ((image.width, height) if rows_first else (width, image.height), (width, height)):
        image = image.resize(size, Image.Resampling.BILINEAR) if size != image.size else image
    return np.asarray(image).reshape(shape)


def resize(images: Any, shape: Sequence[int], xp: Any) -> Any:
    """From uint8 [images, any height, any width, channels] to uint8 [images, *shape].

    Args:
        xp: TensorFlow's version of NumPy, inside a `tf.function` with AutoGraph.
    """
    height, width, channels = shape
    column, row = images[0, :, 0, 0], images[0, 0, :, 0]
    down, across = _weights(column, height, xp), xp.transpose(_weights(row, width, xp))
    rows_first = _rows_first(xp.size(column) - height, xp.size(row) - width, xp)
    planes = []
    for channel in range(channels):  # One at a time, as a photograph in float64 is large.
        plane = xp.asarray(images[..., channel], xp.float64)
        if rows_first:
            plane = _product(_product(down, plane, xp), across, xp)
        else:
            plane = _product(down, _product(plane, across, xp), xp)
        planes.append(plane)
    return xp.asarray(xp.stack(planes, axis=-1), xp.uint8)


def _rows_first(rows_lost: Any, columns_lost: Any, xp: Any) -> Any:
    """Each pass rounds, so their order shows. A tall image loses its rows first."""
    return rows_lost > xp.maximum(2 * columns_lost, 0)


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
