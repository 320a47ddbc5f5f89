"""Work out the `source` block of a folder of images."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tensorrail.data.sources.images import find_images
from tensorrail.data.sources.pixels import glance

MAX_SIDE, IMAGES_SAMPLED = 64, 200


def images_block(path: Path, arguments: Namespace) -> dict[str, Any]:
    if any(path.glob("train-images*idx3-ubyte*")):
        return {"kind": "mnist", "path": str(path)}
    files = find_images(path, note=lambda _: None)
    sampled = [glance(file) for file in files[:: len(files) // IMAGES_SAMPLED + 1]]
    side = sorted(side for side, _ in sampled)[len(sampled) // 2]
    color = any(colored for _, colored in sampled)
    return {"kind": "images", "path": str(path), "size": min(max(side, 8), MAX_SIDE), "color": color}
