"""PNG and JPEG files in one folder for each class."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tensorrail.data.resizing import resize
from tensorrail.data.sources.columns import image_dataset
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.settings.dataset import ImageSource

SUFFIXES = (".png", ".jpg", ".jpeg")
MAX_BYTES = 4 * 2**30
PART_FOLDERS = {
    **dict.fromkeys(["train", "training", "val", "valid", "validation"], Part.TRAIN),
    **dict.fromkeys(["test", "testing"], Part.TEST),
}


def load(source: ImageSource, path: Path, note: Callable[[str], None]) -> Dataset:
    files = find_images(path, note)
    places = [file.relative_to(path).parts for file in files]
    parts = [Part.TRAIN] * len(files)
    if all(len(place) > 2 and place[0].lower() in PART_FOLDERS for place in places):
        parts, places = [PART_FOLDERS[place[0].lower()] for place in places], [place[1:] for place in places]
    if loose := [place[0] for place in places if len(place) < 2]:
        raise UserError(f"{path / loose[0]} is in no class's folder; move it into one")
    images = read_images(files, [source.size, source.size, 3 if source.color else 1])
    return image_dataset(images, np.array([place[0] for place in places]), np.array(parts))


def find_images(folder: Path, note: Callable[[str], None]) -> list[Path]:
    """In name order, without the hidden files that operating systems leave."""
    start = len(folder.parts)
    files = [
        file
        for file in sorted(folder.rglob("*"), key=str)
        if not any(part.startswith((".", "__MACOSX")) for part in file.parts[start:]) and file.is_file()
    ]
    if others := [file for file in files if file.suffix.lower() not in SUFFIXES]:
        note(f"Skipped files that are not PNG or JPEG: {len(others):,}, such as {others[0].name}.")
    if len(others) == len(files):
        raise UserError(f"{folder} is not a folder with PNG or JPEG files in it")
    return [file for file in files if file.suffix.lower() in SUFFIXES]


def read_images(files: Sequence[Path], shape: Sequence[int]) -> np.ndarray:
    """[files, height, width, channels] uint8."""
    if len(files) * math.prod(shape) > MAX_BYTES:
        raise UserError(
            f"{len(files):,} images pass the limit of {MAX_BYTES // 2**30} GiB; lower source.size"
        )
    images = np.empty((len(files), *shape), np.uint8)
    for position, file in enumerate(files):
        pixels = np.atleast_3d(np.asarray(open_image(file).convert("RGB" if shape[2] == 3 else "L")))
        images[position] = pixels if pixels.shape == tuple(shape) else resize(pixels[None], shape)[0]
    return images


def open_image(file: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, 8 bits deep, and on white where it is transparent."""
    try:
        with Image.open(file, formats=["PNG", "JPEG", "WEBP", "BMP", "GIF"]) as opened:
            image = ImageOps.exif_transpose(opened)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise UserError(f"{file} cannot be read as an image: {error}") from error
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image
