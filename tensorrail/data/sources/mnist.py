"""MNIST's idx files, from a folder or from the mirrors that a manifest lists."""

import gzip
import hashlib
import math
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from tensorrail.data.sources.columns import image_dataset
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import DownloadError, UserError
from tensorrail.settings.dataset import MnistSource
from tensorrail.settings.urls import redacted
from tensorrail.workspace import paths

FILES = [f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")]
MAX_BYTES = 2**31


class Manifest(BaseModel, defer_build=True):
    mirrors: list[str]
    sha256: dict[str, str]  # After gunzip, as copies differ in their gzip headers.


def load(source: MnistSource, path: Path, note: Callable[[str], None]) -> Dataset:
    files = [_find(path, name) for name in FILES] if path.is_dir() else _fetch_all(path, note)
    train_images, train_labels, test_images, test_labels = map(read_idx, files)
    sizes = [len(train_images), len(test_images)]
    if sizes != [train_labels.size, test_labels.size] or train_images.shape[1:] != test_images.shape[1:]:
        raise UserError(f"the files of {path} disagree in how many images there are, or in their size")
    images = np.concatenate([train_images, test_images])[..., None]
    labels = np.concatenate([train_labels, test_labels])
    return image_dataset(images, labels, np.repeat([Part.TRAIN, Part.TEST], sizes))


def read_idx(path: Path) -> np.ndarray:
    """Two zero bytes, 8 for unsigned bytes, the number of axes, each axis's length, then the values."""
    content = _content(path)
    if len(content) >= 4 and content[:3] == b"\0\0\x08" and len(content) >= (start := 4 + 4 * content[3]):
        shape = np.frombuffer(content[4:start], ">u4").tolist()
        if len(content) - start == math.prod(shape):
            return np.frombuffer(content, np.uint8, offset=start).reshape(shape)
    raise UserError(f"{path} is cut off or is not an idx file of bytes")


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path.name} is cut off or is not a gzip file") from error
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is past the limit of {MAX_BYTES // 2**30} GiB")
    return content


def _find(folder: Path, name: str) -> Path:
    for spelling in (name, f"{name}.gz", name.replace("-idx", ".idx")):
        if (folder / spelling).is_file():
            return folder / spelling
    raise UserError(f"source.path: {folder} has neither {name} nor {name}.gz")


def _fetch_all(path: Path, note: Callable[[str], None]) -> list[Path]:
    try:
        manifest = Manifest.model_validate(YAML(typ="safe").load(path))
        checksums = [manifest.sha256[name] for name in FILES]
    except (YAMLError, ValidationError, KeyError) as error:
        raise UserError(
            f"source.path: {path} must be a folder of idx files, or list `mirrors` and four `sha256`"
        ) from error
    return [
        _fetch(name, checksum, manifest.mirrors, note)
        for name, checksum in zip(FILES, checksums, strict=True)
    ]


def _fetch(name: str, checksum: str, mirrors: list[str], note: Callable[[str], None]) -> Path:
    """A verified copy, downloaded unless an earlier run left one."""
    from tensorrail.data.sources.download import download

    path = paths.DOWNLOADS / checksum[:16] / f"{name}.gz"
    failure = "the manifest lists no mirror"
    for mirror in [None] * path.exists() + mirrors:
        try:
            if mirror:
                download(f"{mirror.rstrip('/')}/{path.name}", path)
            if hashlib.sha256(_content(path)).hexdigest() == checksum:
                return path
            failure = f"{path.name} from {redacted(mirror or '') or 'an earlier run'} has the wrong checksum"
        except UserError as error:
            failure = str(error)
        path.unlink(missing_ok=True)
        note(failure)
    raise DownloadError(f"download of {path.name} failed on every mirror; the last: {failure}")
