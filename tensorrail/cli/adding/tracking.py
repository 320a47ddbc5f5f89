"""Copy data into `data/raw` and put it under DVC."""

import itertools
import re
from contextlib import AbstractContextManager
from pathlib import Path

from tensorrail.orchestration.dvc_internals import Pipeline, locked_pipeline
from tensorrail.orchestration.raw_data import pointer, same_content, store
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

RAW = Path("data/raw")


def workspace_held() -> AbstractContextManager[Pipeline]:
    """Wait for builds, and for other commands that add or remove."""
    return locked_pipeline(root(), on_wait=lambda: print("Waiting for another command to end", flush=True))


def home_for(path: Path, name: str, replacing: Path | None = None) -> Path:
    """Where the data will live, from the root. No file is written over but the one being replaced."""
    if path.resolve().is_relative_to(root() / RAW) and not re.search(r"[$\\]", str(path)):
        return path.resolve().relative_to(root())
    if replacing and suffix(root() / replacing) == suffix(path) and pointer(root() / replacing).exists():
        return replacing
    homes = (RAW / f"{name}{f'-{count}' * (count > 1)}{suffix(path)}" for count in itertools.count(1))
    return next(home for home in homes if _is_free(root() / home, path))


def track(pipeline: Pipeline, path: Path, home: Path) -> None:
    """A file that git holds already, such as a sample, stays with git."""
    if not git(root(), "--literal-pathspecs", "ls-files", "--", str(home)):
        store(pipeline, path, root() / home)


def _is_free(home: Path, path: Path) -> bool:
    return same_content(path, home) or not (home.exists() or pointer(home).exists())


def suffix(path: Path) -> str:
    found = re.search(r"(\.[a-z]+)?\.gz$|\.[a-z]+$", path.name.lower())
    return found[0] if found and not path.is_dir() else ""
