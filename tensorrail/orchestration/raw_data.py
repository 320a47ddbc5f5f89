"""Put raw data under DVC, so that no version of it is lost and none is left for git to take."""

import filecmp
import shutil
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.dvc_internals import Pipeline
from tensorrail.workspace import paths

STAGING = paths.SCRATCH / "raw"
NOT_COPIED = shutil.ignore_patterns(".*", "*.dvc")


def pointer(path: Path) -> Path:
    return path.with_name(f"{path.name}.dvc")


def same_content(path: Path, copy: Path) -> bool:
    """Whether `copy` holds what `store` would copy from a file or folder."""
    if not (path.is_dir() and copy.is_dir()):
        return path.is_file() and copy.is_file() and filecmp.cmp(path, copy, shallow=False)
    names = _copied_names(path)
    return names == _copied_names(copy) and all(same_content(path / name, copy / name) for name in names)


def store(pipeline: Pipeline, path: Path, home: Path) -> None:
    """Make `home` a copy of `path`, recorded by DVC. On an error, it stays as it was."""
    home.parent.mkdir(parents=True, exist_ok=True)
    pipeline.ignore(home)  # First, so that even a kill leaves nothing for `git add --all`.
    if path.resolve() == home or same_content(path, home):
        pipeline.add(home)
        return
    _require_saved(pipeline, home)
    staging = pipeline.root / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        if path.is_dir():
            shutil.copytree(path, staging / "new", copy_function=shutil.copyfile, ignore=NOT_COPIED)
        else:
            shutil.copyfile(path, staging / "new")
        _swap_in(pipeline, staging / "new", home, staging / "old")
    finally:
        shutil.rmtree(staging, ignore_errors=True)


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
        pipeline.add(home)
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
