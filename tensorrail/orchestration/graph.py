"""The stage graph, and which of its stages are stale, as DVC sees them."""

import copy
import functools
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.fs import FileSystem
from dvc.lock import LockError, LockNoop
from dvc.repo import Repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.rwlock import RWLOCK_FILE, RWLockFileCorruptedError, rwlock
from dvc.stage import PipelineStage, Stage
from dvc.utils.serialize import LOADERS, parse_yaml

from tensorrail.errors import UserError
from tensorrail.orchestration.events import LAST_STAGE
from tensorrail.orchestration.programs import ROOT

_parse_once = functools.lru_cache(parse_yaml)


@contextmanager
def open_repo() -> Iterator[Repo]:
    """The workspace in DVC's Python API. It never stages files in git, and its errors are the user's."""
    LOADERS[".yaml"] = _load_params
    try:
        with Repo(str(ROOT), config={"core": {"autostage": False}}) as repo:
            yield repo
    except DvcException as error:
        raise UserError(describe(error)) from error


@contextmanager
def locked_repo(on_wait: Callable[[], None] = lambda: None) -> Iterator[Repo]:
    """The workspace under DVC's lock, once no other DVC command is at work in it."""
    with open_repo() as repo:
        if not _lock_if_idle(repo):
            on_wait()
            while not _lock_if_idle(repo):
                time.sleep(1)
        try:
            yield repo
        finally:
            repo.lock.unlock()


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


def require_saved(repo: Repo, path: Path) -> None:
    """Refuse to go on towards replacing data of which DVC has no copy."""
    if path.exists() and not any(Path(out.fs_path) == path and not out.changed() for out in repo.index.outs):
        name = path.relative_to(ROOT)
        raise UserError(f"{name} was not replaced, as DVC has no copy of it as it is now; `dvc add` it")


def stage_graph(repo: Repo, experiments: Sequence[str] = ()) -> dict[Stage, list[Stage]]:
    """Each stage that `experiments` need, with the stages it reads from, in the order of `dvc repro`.

    With no experiment named, this is the whole of dvc.yaml.
    """
    graph = get_active_graph(repo.index.graph)
    stages = {stage.name: stage for stage in repo.index.stages if stage.path_in_repo == "dvc.yaml"}
    names = [LAST_STAGE + experiment for experiment in experiments] or list(stages)
    if missing := [name for name in names if name not in stages]:
        raise UserError(f"dvc.yaml has no stage {missing[0]}")
    order = plan_repro(graph, [stages[name] for name in names]) if names else []
    return {stage: list(graph.successors(stage)) for stage in order}


def stale_stages(graph: dict[Stage, list[Stage]], allow_missing: bool = False) -> set[Stage]:
    """The stages that changed, and all that follow them. `allow_missing` forgives data not yet pulled."""
    stale: set[Stage] = set()
    for stage, upstream in graph.items():
        if stale.intersection(upstream) or stage.changed(allow_missing, upstream):
            stale.add(stage)
    return stale


def stale_experiments() -> set[str]:
    """The experiments whose scores don't match the code, settings or data. Takes no lock."""
    while True:
        try:
            with open_repo() as repo, private_locks(repo):
                stale = stale_stages(stage_graph(repo), allow_missing=True)
            names = [stage.name or "" for stage in stale if isinstance(stage, PipelineStage)]
            return {name.removeprefix(LAST_STAGE) for name in names if name.startswith(LAST_STAGE)}
        except (UserError, FileNotFoundError):
            # A running `dvc repro` rewrites its lock file in place, and deletes outputs as we hash them.
            if not _lock_file_is_changing():
                raise
            time.sleep(0.3)


def _load_params(path: str, fs: FileSystem, **_: Any) -> Any:
    # DVC parses params.yaml seven times for each stage that it runs, which is most of its own time.
    return copy.deepcopy(_parse_once(fs.read_text(path, encoding="utf-8"), path))


def _lock_if_idle(repo: Repo) -> bool:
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


def _lock_file_is_changing() -> bool:
    lock_file = ROOT / "dvc.lock"
    return lock_file.exists() and abs(time.time() - lock_file.stat().st_mtime) < 3
