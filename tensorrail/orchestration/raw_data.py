"""Put raw data under DVC, so that no version of it is lost and none is left for git to take."""

import filecmp
import os
import shutil
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.dvc_internals import Pipeline, locked_pipeline
from tensorrail.workspace import paths

STAGING = paths.SCRATCH / "raw"
UNDER_WAY = STAGING / "home"  # Names the path that is being replaced.
NOT_COPIED = shutil.ignore_patterns(".*", "*.dvc")


def pointer(path: Path) -> Path:
    return path.with_name(f"{path.name}.dvc")


def same_content(path: Path, copy: Path) -> bool:
    """Whether `copy` holds what `store` would copy from a file or folder."""
    if not (path.is_dir() and copy.is_dir()):
        return path.is_file() and copy.is_file() and filecmp.cmp(path, copy, shallow=False)
    names = _copied_names(path)
    return names == _copied_names(copy) and all(same_content(path / name, copy / name) for name in names)


def copy_data(path: Path, copy: Path) -> None:
    if path.is_dir():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(path, copy, copy_function=shutil.copyfile, ignore=NOT_COPIED)
    else:
        shutil.copyfile(path, copy)


def store(pipeline: Pipeline, path: Path, home: Path) -> None:
    """Make `home` a copy of `path`, recorded by DVC. On an error, it stays as it was.

    After a kill, the next call or `finish_interrupted` completes the change.
    """
    _finish(pipeline)
    home.parent.mkdir(parents=True, exist_ok=True)
    pipeline.ignore(home)  # First, so that even a kill leaves nothing for `git add --all`.
    if path.resolve() == home or same_content(path, home):
        _record(pipeline, home)
        return
    _require_saved(pipeline, home)
    staging = pipeline.root / STAGING
    staging.mkdir(parents=True)
    try:
        copy_data(path, staging / "new")
        write_whole(pipeline.root / UNDER_WAY, os.fsencode(os.path.relpath(home, pipeline.root)))
        _swap_in(pipeline, staging / "new", home, staging / "old")
    finally:
        _clear(pipeline.root)


def finish_interrupted(root: Path) -> None:
    """It takes DVC's lock if there is anything to do."""
    if (root / UNDER_WAY).exists():
        with locked_pipeline(root) as pipeline:
            _finish(pipeline)


def _finish(pipeline: Pipeline) -> None:
    if (note := pipeline.root / UNDER_WAY).exists():
        home, new = pipeline.root / os.fsdecode(note.read_bytes()), pipeline.root / STAGING / "new"
        if new.exists() and not home.exists() and home.parent.is_dir():
            new.rename(home)
        if home.exists() and not new.exists():
            _record(pipeline, home)
    _clear(pipeline.root)


def _clear(root: Path) -> None:
    (root / UNDER_WAY).unlink(missing_ok=True)
    shutil.rmtree(root / STAGING, ignore_errors=True)


def _record(pipeline: Pipeline, home: Path) -> None:
    """Only `dvc add` knows what to do with a new path inside a folder that it tracks."""
    (pipeline.add_whole if pointer(home).exists() else pipeline.add)(home)


def require_current(pipeline: Pipeline, path: Path) -> None:
    """Refuse data that its `.dvc` file has left behind, as after a merge. DVC would record it as new."""
    if not (path.exists() and pointer(path).exists()) or not pipeline.differs(path):
        return
    written, stats = pointer(path).stat().st_mtime_ns, [file.stat() for file in (path, *path.rglob("*"))]
    untouched = all(stat.st_ctime_ns < written for stat in stats)
    # A copy of the workspace resets those times. But an old file that is moved in is not in the cache.
    if untouched or (all(stat.st_mtime_ns < written for stat in stats) and pipeline.is_in_cache(path)):
        name = path.relative_to(pipeline.root)
        raise UserError(
            f"{name} is older than its .dvc file, as after a merge; run `dvc pull` (without a remote, "
            "`dvc checkout`), or `dvc add` it to keep the data on disk"
        )


def _require_saved(pipeline: Pipeline, path: Path) -> None:
    require_current(pipeline, path)
    if path.exists() and not pipeline.is_recorded(path):
        name = path.relative_to(pipeline.root)
        raise UserError(f"{name} was not replaced, as DVC has no copy of it as it is now; `dvc add` it")


def _swap_in(pipeline: Pipeline, new: Path, home: Path, old: Path) -> None:
    record = pointer(home).read_bytes() if pointer(home).exists() else None
    if home.exists():
        home.rename(old)
    try:
        new.rename(home)
        _record(pipeline, home)
    except BaseException:
        if home.is_dir():
            shutil.rmtree(home)
        home.unlink(missing_ok=True)
        if old.exists():
            old.rename(home)
        if record is None:
            pointer(home).unlink(missing_ok=True)
        else:
            write_whole(pointer(home), record)
        raise


def _copied_names(folder: Path) -> set[str]:
    names = [path.name for path in folder.iterdir()]
    return set(names) - NOT_COPIED(folder, names)
