"""Work out the `source` block of a folder of images."""

import math
from argparse import Namespace
from pathlib import Path
from typing import Any

from tensorrail.data.sources.images import find_images
from tensorrail.data.sources.pixels import MAX_BYTES, glance
from tensorrail.models.pretrained.weights import DINOV2_SMALL, can_fetch
from tensorrail.tasks.images.defaults import SMALL_SIDE, backbone_size

IMAGES_SAMPLED = 200
ROOM_TO_GROW = 1.25  # So that a few more images do not pass the limit on their bytes.


def images_block(path: Path, arguments: Namespace) -> dict[str, Any]:
    if any(path.glob("train-images*idx3-ubyte*")):
        return {"kind": "mnist", "path": str(path)}
    files = find_images(path, note=lambda _: None)
    sampled = [glance(file) for file in files[:: len(files) // IMAGES_SAMPLED + 1]]
    side = sorted(side for side, _ in sampled)[len(sampled) // 2]
    color = any(colored for _, colored in sampled)
    largest = SMALL_SIDE
    if side > SMALL_SIDE and arguments.pretrained and can_fetch(DINOV2_SMALL):
        fitting = math.isqrt(int(MAX_BYTES / ROOM_TO_GROW / len(files) / (3 if color else 1)))
        largest = max(min(backbone_size(len(files), side), fitting), SMALL_SIDE)
    return {"kind": "images", "path": str(path), "size": min(max(side, 8), largest), "color": color}
