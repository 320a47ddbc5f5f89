"""Copy data into `data/raw` and put it under DVC."""

import filecmp
import itertools
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tensorrail.data.sources.download import download
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.orchestration.raw_data import require_saved
from tensorrail.workspace import paths
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

RAW = Path("data/raw")


def is_url(place: str) -> bool:
    return place.startswith(("http://", "https://"))


@contextmanager
def fetched(place: str) -> Iterator[Path]:
    """A local path for a path or a URL."""
    if not is_url(place):
        path = Path(place).expanduser()
        if not path.exists():
            raise UserError(f"{place} does not exist")
        if root().is_relative_to(path.resolve()):
            raise UserError(f"{place} holds the workspace itself; name the folder of the data")
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "download" + (_suffix(Path(unquote(urlsplit(place).path))) or ".csv"))
        download(place, path)
        yield path


def home_for(path: Path, name: str, replacing: Path | None = None) -> Path:
    """Where the data will live, from the root. No file is written over but the one being replaced."""
    if path.resolve().is_relative_to(root() / RAW) and not re.search(r"[$\\]", str(path)):
        return path.resolve().relative_to(root())
    if replacing and _suffix(root() / replacing) == _suffix(path) and _pointer(root() / replacing).exists():
        return replacing
    homes = (RAW / f"{name}{f'-{count}' * (count > 1)}{_suffix(path)}" for count in itertools.count(1))
    return next(home for home in homes if _is_free(root() / home, path))


def track(path: Path, home: Path) -> None:
    """A file that git holds already, such as a sample, stays with git."""
    destination = root() / home
    if git(root(), "--literal-pathspecs", "ls-files", "--", str(home)):
        return
    (scratch := root() / paths.SCRATCH).mkdir(exist_ok=True)
    with locked_pipeline(root()) as pipeline, tempfile.TemporaryDirectory(dir=scratch) as folder:
        if path.resolve() != destination:
            if not _is_free(destination, path):
                require_saved(pipeline, destination)
            copy = Path(folder, "new")
            (_copy_folder if path.is_dir() else shutil.copyfile)(path, copy)
            destination.parent.mkdir(parents=True, exist_ok=True)
            if destination.is_dir():
                destination.rename(Path(folder, "old"))
            copy.replace(destination)
        pipeline.add(destination)


def _copy_folder(folder: Path, copy: Path) -> None:
    shutil.copytree(folder, copy, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".*", "*.dvc"))


def _is_free(home: Path, path: Path) -> bool:
    if home.is_file() and path.is_file():
        return filecmp.cmp(home, path, shallow=False)
    return not home.exists() and not _pointer(home).exists()


def _pointer(home: Path) -> Path:
    return home.with_name(f"{home.name}.dvc")


def _suffix(path: Path) -> str:
    found = re.search(r"(\.[a-z]+)?\.gz$|\.[a-z]+$", path.name.lower())
    return found[0] if found and not path.is_dir() else ""
