"""Open DVC's repository, and take its lock or go round it."""

import copy
import functools
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.fs import FileSystem
from dvc.lock import LockError, LockNoop
from dvc.repo import Repo
from dvc.rwlock import RWLOCK_FILE, RWLockFileCorruptedError, rwlock
from dvc.utils.serialize import LOADERS, parse_yaml

from tensorrail.errors import UserError

_parse_once = functools.lru_cache(parse_yaml)


@contextmanager
def open_repo(root: Path) -> Iterator[Repo]:
    """It never stages files in git, and its errors are the user's."""
    LOADERS[".yaml"] = LOADERS[".lock"] = _load_params
    try:
        with Repo(str(root.resolve()), config={"core": {"autostage": False}}) as repo:
            yield repo
    except DvcException as error:
        raise UserError(describe(error)) from error


def _load_params(path: str, fs: FileSystem, **_: Any) -> Any:
    # DVC parses a stage's params files anew each time that it looks at the stage.
    return copy.deepcopy(_parse_once(fs.read_text(path, encoding="utf-8"), path))


def run_cache_folder(root: Path) -> Path:
    with open_repo(root) as repo:
        return Path(repo.stage_cache.cache_dir)


def describe(error: BaseException) -> str:
    """DVC's message and its causes, on one line."""
    message = " ".join(str(error).split())
    return f"{message}: {describe(error.__cause__)}" if error.__cause__ else message


@contextmanager
def private_locks(repo: Repo) -> Iterator[None]:
    """Give `repo` locks of its own, for a reader or for work under a lock that is already held."""
    shared = repo.lock, repo.tmp_dir
    with tempfile.TemporaryDirectory(dir=repo.tmp_dir) as folder:
        repo.lock, repo.tmp_dir = LockNoop(), folder
        repo.lock.lock()
        try:
            yield
        finally:
            repo.lock, repo.tmp_dir = shared


def lock_if_idle(repo: Repo) -> bool:
    # While its stage runs, `dvc repro` lets go of the lock and holds only a claim on the stage's paths.
    # It needs the lock back to record the stage, so a claim on any path means that we must wait.
    hardlink = repo.config["core"].get("hardlink_lock", False)
    with suppress(LockError), ExitStack() as held:
        held.enter_context(repo.lock)
        try:
            with rwlock(
                repo.tmp_dir, repo.fs, "tensorrail", read=[], write=[repo.root_dir], hardlink=hardlink
            ):
                held.pop_all()
                return True
        except RWLockFileCorruptedError:  # DVC was killed while writing its claims.
            Path(repo.tmp_dir, RWLOCK_FILE).unlink()
    return False
