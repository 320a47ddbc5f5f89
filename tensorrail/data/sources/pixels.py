"""From image files to pixels."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from tensorrail import process
from tensorrail.data.resizing import resize_picture
from tensorrail.data.storage.spill import spilled
from tensorrail.errors import UserError

# Pillow's names. Its other formats stay shut, as a server opens whatever it is sent.
FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "GIF", "PPM"]
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".pgm", ".ppm")
FORMAT_NAMES = "PNG, JPEG, WebP, BMP, GIF, PGM or PPM"
MAX_BYTES = 4 * 2**30
MOST_THREADS, VALUES_A_TURN = 4, 2**16
WHOLE_RANGE = (0, 2**16 - 1)
GLANCE = (128, 128)
# By EXIF orientation. Pillow's own `exif_transpose` also rewrites the EXIF block, and fails on a faulty one.
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_images(files: Sequence[Path], shape: Sequence[int], pixel_range: tuple[int, int]) -> np.ndarray:
    """[files, height, width, channels] uint8, on the disk. Memory holds one whole image for each thread."""
    if len(files) * math.prod(shape) > MAX_BYTES:
        raise UserError(
            f"{len(files):,} images pass the limit of {MAX_BYTES // 2**30} GiB; lower source.size"
        )

    def read_all(group: Sequence[Path]) -> list[np.ndarray]:
        return [read_image(file, shape, pixel_range) for file in group]

    # Threads would only slow small images down, unless each takes many at once.
    size = math.ceil(VALUES_A_TURN / math.prod(shape))
    with ThreadPoolExecutor(min(process.cores(), MOST_THREADS)) as pool:
        groups = pool.map(read_all, (files[at : at + size] for at in range(0, len(files), size)))
        return spilled(chain.from_iterable(groups))


def read_image(file: Path, shape: Sequence[int], pixel_range: tuple[int, int]) -> np.ndarray:
    mode = "RGB" if shape[2] == 3 else "L"
    with _opened(file) as image:
        shown = _as_shown(image, pixel_range)
        return resize_picture(shown if shown.mode == mode else shown.convert(mode), shape)


def find_pixel_range(files: Sequence[Path]) -> tuple[int, int]:
    """The values that 16-bit images use, where all are such. A scanner or microscope may use very few."""
    ends = []
    for file in files:
        with _opened(file) as image:
            if not image.mode.startswith("I"):
                return WHOLE_RANGE
            # A few dead or hot pixels must not take up the range.
            ends.append(np.percentile(np.asarray(image), [0.1, 99.9], method="nearest"))
    low, high = int(np.min(ends)), int(np.max(ends))
    return (low, high) if low < high else WHOLE_RANGE


def glance(file: Path) -> tuple[int, bool]:
    """An image's longer side, and whether it has color."""
    with _opened(file) as image:
        side = max(image.size)
        image.draft("RGB", GLANCE)
        bands = _as_shown(image, WHOLE_RANGE).convert("RGB").split()
    return side, len({band.tobytes() for band in bands}) > 1


@contextmanager
def _opened(file: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=FORMATS) as image:
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"{file} cannot be read as an image: {error}") from error


def _as_shown(image: Image.Image, pixel_range: tuple[int, int]) -> Image.Image:
    """The picture as a viewer shows it: upright, 8 bits deep, and on white where it is transparent."""
    deep_color = any(
        ";16" in str(tile.args) for tile in getattr(image, "tile", ())
    ) and image.mode.startswith("RGB")
    if (turn := UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))) is not None:
        image = image.transpose(turn)
    if deep_color and np.ptp(np.asarray(image)[..., :3]) < 16:
        raise ValueError(
            "only the top 8 bits of 16-bit color are read, and those are blank; save it as 8-bit"
        )
    if image.mode.startswith("I"):
        low, high = pixel_range
        levels = (np.asarray(image).astype(np.int32).clip(low, high) - low) * 256 // (high - low + 1)
        return Image.fromarray(levels.astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image
