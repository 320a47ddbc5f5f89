"""Image files in one folder for each class."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorrail.data import hashing
from tensorrail.data.schema import Column
from tensorrail.data.sources.columns import image_dataset
from tensorrail.data.sources.pixels import FORMAT_NAMES, SUFFIXES, find_pixel_range, read_images
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.settings.dataset import ImageSource

PART_FOLDERS = {
    **dict.fromkeys(["train", "training"], Part.TRAIN),
    **dict.fromkeys(["val", "valid", "validation"], Part.VALIDATION),
    **dict.fromkeys(["test", "testing"], Part.TEST),
}


def load(source: ImageSource, path: Path, note: Callable[[str], None]) -> Dataset:
    files = find_images(path, note)
    places = [file.relative_to(path).parts for file in files]
    names = np.array([os.fsencode("/".join(place)) for place in places])
    parts = np.zeros(len(files), np.int8)
    if all(len(place) > 2 and place[0].lower() in PART_FOLDERS for place in places):
        parts[:], places = (
            [PART_FOLDERS[place[0].lower()] for place in places],
            [place[1:] for place in places],
        )
        if Part.TEST not in parts:  # The only images that the user set aside are the ones to be scored on.
            parts[parts == Part.VALIDATION] = Part.TEST
    if loose := [place[0] for place in places if len(place) < 2]:
        raise UserError(f"{path / loose[0]} is in no class's folder; move it into one")
    pixel_range = find_pixel_range(files)
    images = read_images(files, [source.size, source.size, 3 if source.color else 1], pixel_range)
    dataset = image_dataset(images, np.array([place[0] for place in places]), parts)
    columns = [*dataset.schema.columns, Column(name="file", role="key", type="category")]
    schema = dataset.schema.model_copy(update={"columns": columns, "pixel_range": pixel_range})
    return replace(
        dataset, schema=schema, names=names, hashes=hashing.of_contents(map(Path.read_bytes, files))
    )


def find_images(folder: Path, note: Callable[[str], None]) -> list[Path]:
    """In name order, without the hidden files that operating systems leave."""
    files = sorted(_files(folder, above=frozenset()), key=str) if folder.is_dir() else []
    if others := [file for file in files if file.suffix.lower() not in SUFFIXES]:
        note(f"Skipped files that are not {FORMAT_NAMES}: {len(others):,}, such as {others[0].name}.")
    if len(others) == len(files):
        raise UserError(f"{folder} is not a folder with {FORMAT_NAMES} files in it")
    return [file for file in files if file.suffix.lower() in SUFFIXES]


def _files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, but not one that leads back to a folder above it."""
    if (real := folder.resolve()) in above:
        return
    for entry in os.scandir(folder):
        if not entry.name.startswith((".", "__MACOSX")):
            yield from _files(Path(entry), above | {real}) if entry.is_dir() else [Path(entry)]
