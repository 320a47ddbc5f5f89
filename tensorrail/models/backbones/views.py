"""The flips and crops of an image that a backbone learns from."""

import numpy as np

LEAST_SIDE = 0.6  # Of a crop, as a share of the image's.


def views_of(image: np.ndarray, flips: bool, crops: int, random: np.random.Generator) -> list[np.ndarray]:
    """The image itself comes first. Each is [height, width, channels]."""
    views, sides = [image], np.array(image.shape[:2])
    for _ in range(crops):
        height, width = kept = np.ceil(sides * random.uniform(LEAST_SIDE, 1, 2)).astype(int)
        top, left = random.integers(0, sides - kept + 1)
        views.append(image[top : top + height, left : left + width])
    return views + [view[:, ::-1] for view in views if flips]
