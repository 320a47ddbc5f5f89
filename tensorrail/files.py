"""Files and folders that appear whole or not at all, and a way to see that they changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def file_states(path: Path) -> list[tuple[Path, int, int]]:
    """The size and time of a file, or of each file in a folder."""
    files = filter(Path.is_file, [path, *sorted(path.rglob("*"))])
    return [(file, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]


def touched_since(moment: int, path: Path) -> bool:
    """Whether `path`, or anything in it, was written, added or removed since that `time.time_ns()`."""
    try:
        return any(each.stat().st_ctime_ns >= moment for each in [path, *path.rglob("*")])
    except FileNotFoundError:
        return True


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Where to write what replaces `path` when the block ends without an error."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    with whole_file(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a folder that the block makes. No file of the old one is left in the new."""
    path = path.resolve()
    partial, old = (path.with_name(f".{path.name}.{suffix}") for suffix in ("partial", "old"))
    shutil.rmtree(partial, ignore_errors=True)
    try:
        yield partial
        shutil.rmtree(old, ignore_errors=True)
        if path.exists():
            path.rename(old)
        partial.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
