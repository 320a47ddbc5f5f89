"""Every use of DVC other than its command line. Names, paths and plain values go in and come out.

tests/orchestration/test_dvc_internals.py fails when a release of DVC changes what this relies on.
"""

import copy
import functools
import hashlib
import logging
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.fs import FileSystem
from dvc.lock import LockError, LockNoop
from dvc.output import Output
from dvc.repo import Repo
from dvc.repo.experiments.refs import ExpRefInfo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.rwlock import RWLOCK_FILE, RWLockFileCorruptedError, rwlock
from dvc.scm import RevError
from dvc.stage import PipelineStage, Stage
from dvc.stage import run as running
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.serialize import to_single_stage_lockfile
from dvc.utils.serialize import LOADERS, dumps_yaml, parse_yaml
from dvc_data.hashfile.checkout import CheckoutError, checkout
from dvc_data.hashfile.hash import file_md5
from dvc_data.hashfile.hash_info import HashInfo
from dvc_data.hashfile.tree import Tree
from dvc_data.index.index import DataIndexDirError

from tensorrail.custom.stamps import all_stamps
from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.settings.params import read_params
from tensorrail.workspace import paths
from tensorrail.workspace.lock import outdated_stages

# Cheap stages that rerun on any edit, and pass on to each other stage only the part that concerns it.
PRELIMINARY = ("library", "stamps")
DVC_IGNORED = {"__pycache__", ".DS_Store"}

_parse_once = functools.lru_cache(parse_yaml)


@dataclass(frozen=True)
class StageFiles:
    """What a stage reads and writes in the workspace. A `.dvc` file counts as a stage with one output."""

    definition: Path
    inputs: list[Path]
    outputs: list[Path]
    cached: list[Path]  # The outputs that DVC keeps, and git does not.


@dataclass(frozen=True)
class StageResult:
    """`exit_status` is that of the command that failed, or 0 if the error is DVC's own."""

    lock_entry: dict[str, Any] | None = None
    cached: bool = False
    error: str = ""
    exit_status: int = 0


class Pipeline:
    """A workspace's stages, by the names that `dvc repro` takes at its root."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self.root = repo, Path(repo.root_dir)

    @functools.cached_property
    def _stages(self) -> dict[str, Stage]:
        return {_name(stage): stage for stage in self._repo.index.stages}

    def names(self) -> list[str]:
        return list(self._stages)

    def graph(self, targets: Sequence[str] = ()) -> dict[str, list[str]]:
        """Each stage that `targets` need, with the stages it reads from, in the order of `dvc repro`.

        With no target, this is the whole of dvc.yaml.
        """
        if missing := [name for name in targets if name not in self._stages]:
            raise UserError(f"dvc.yaml has no stage {missing[0]}")
        graph = get_active_graph(self._repo.index.graph)
        wanted = [self._stages[name] for name in targets] or list(filter(_in_dvc_yaml, self._stages.values()))
        order = plan_repro(graph, wanted) if wanted else []
        return {_name(stage): list(map(_name, graph.successors(stage))) for stage in order}

    def files(self, name: str) -> StageFiles:
        stage = self._stages[name]
        cached = [out for out in stage.outs if out.use_cache]
        return StageFiles(Path(stage.path), _local(stage.deps), _local(stage.outs), _local(cached))

    def input_bytes(self, name: str) -> int:
        """The size of the stage's largest input as it was last recorded, or 0."""
        return max((dependency.meta.size or 0 for dependency in self._stages[name].deps), default=0)

    def stale(
        self,
        graph: Mapping[str, Sequence[str]],
        allow_missing: bool = False,
        contents: Mapping[Path, bytes] = {},
        outdated: Collection[str] = (),
    ) -> list[str]:
        """The stages that changed, and all that follow them. Preliminary stages are left out.

        `allow_missing` forgives data not yet pulled. `contents` stands in for those files on disk.
        `outdated` names groups of stages, such as `train`, that are stale whatever DVC says.
        """
        stale: list[str] = []
        for name, upstream in graph.items():
            if name not in PRELIMINARY and (
                name.partition("@")[0] in outdated
                or any(other in stale for other in upstream)
                or self.changed(name, allow_missing, upstream, contents)
            ):
                stale.append(name)
        return stale

    def changed(
        self,
        name: str,
        allow_missing: bool = False,
        upstream: Sequence[str] = (),
        contents: Mapping[Path, bytes] = {},
    ) -> bool:
        """Whether the stage itself differs from what was recorded."""
        stage = copy.copy(self._stages[name])
        given = [dependency for dependency in stage.deps if Path(dependency.fs_path) in contents]
        stage.deps = [dependency for dependency in stage.deps if dependency not in given]
        if any(one.hash_info.value != hashlib.md5(contents[Path(one.fs_path)]).hexdigest() for one in given):
            return True
        return stage.changed(allow_missing, [self._stages[other] for other in upstream])

    def prepare_to_fork(self) -> None:
        """A fork must not inherit an open SQLite connection."""
        self._repo.state.close()

    def reproduce(self, name: str) -> StageResult:
        """Run one stage, or restore it from the run cache. Only what its command prints is printed.

        dvc.lock is left to the caller, so that several processes can do this at once.
        """
        stage = self._stages[name]
        logging.getLogger("dvc").setLevel(logging.WARNING)
        with chdir(self.root), _private_locks(self._repo), _exit_statuses() as statuses:
            try:
                if not stage.reproduce():
                    return StageResult(cached=True)
                if _in_dvc_yaml(stage):
                    return StageResult(to_single_stage_lockfile(stage), cached=not statuses)
                stage.dump(update_pipeline=False)
                return StageResult()
            except StageCmdFailedError:
                return StageResult(error=f"exited with {statuses[-1]}", exit_status=statuses[-1])
            except (DvcException, OSError) as error:
                return StageResult(error=_describe(error))

    def is_recorded(self, path: Path) -> bool:
        """Whether `path` is as its `.dvc` file says, with a copy in the cache."""
        return any(not out.changed() for out in self._outputs(path))

    def differs(self, path: Path) -> bool:
        """Whether the content of `path` is other than its `.dvc` file says."""
        return any(out.changed_checksum() for out in self._outputs(path))

    def is_in_cache(self, path: Path) -> bool:
        """Whether DVC has ever recorded the content that `path` has now."""
        return any(out.cache.exists(out.get_hash().value) for out in self._outputs(path))

    def ignore(self, path: Path) -> None:
        """Name `path` in the .gitignore beside it, as `add` will."""
        self._repo.scm.ignore(str(path))

    def add(self, path: Path) -> None:
        """As `dvc add`, without its hint about `git add`."""
        self._repo.scm_context.quiet = True
        self._repo.add(str(path))

    def add_whole(self, path: Path) -> None:
        """As `dvc add`, but `path` is only read, and a kill can't leave its `.dvc` file cut off."""
        pointer = path.with_name(f"{path.name}.dvc")
        if pointer.exists():  # It may have settings of the user's, such as `push: false`.
            stage = self._repo.stage.load_one(str(pointer))
        else:
            stage = self._repo.stage.create(
                single_stage=True, validate=False, fname=str(pointer), wdir=str(path.parent), outs=[path.name]
            )
        stage.save_outs()
        stage.outs[0].commit(relink=False)
        write_whole(pointer, dumps_yaml(stage.dumpd()))

    def copy_recorded(self, path: Path, destination: Path) -> None:
        """Put what was last recorded of `path` at `destination`, if the cache holds it."""
        for out in self._outputs(path):
            if out.hash_info and out.use_cache and not out.changed_cache():
                with suppress(CheckoutError):
                    checkout(str(destination), out.fs, out.get_obj(), out.cache, force=True)

    def _outputs(self, path: Path) -> list[Output]:
        return [out for out in self._repo.index.outs if Path(out.fs_path) == path]


@contextmanager
def open_pipeline(root: Path) -> Iterator[Pipeline]:
    """For reading. It takes no lock, and so also works during a build."""
    with _open(root) as repo, _private_locks(repo):
        yield Pipeline(repo)


@contextmanager
def locked_pipeline(root: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[Pipeline]:
    """Under DVC's lock, once no other DVC command is at work in the workspace."""
    with _open(root) as repo:
        if not _lock_if_idle(repo):
            on_wait()
            while not _lock_if_idle(repo):
                time.sleep(1)
        try:
            with _private_locks(repo):
                yield Pipeline(repo)
        finally:
            repo.lock.unlock()


def stale_stage_names(root: Path, targets: Sequence[str] = ()) -> list[str]:
    """The stages that don't match the library, the user's code, the settings or the data, upstream first.

    It runs nothing, and needs no data: what the preliminary stages would write is worked out here.
    """
    with open_pipeline(root) as pipeline:
        stamps = all_stamps(root, read_params(root / paths.PARAMS))
        contents = {pipeline.root / path: content for path, content in stamps.items()}
        return pipeline.stale(pipeline.graph(targets), True, contents, outdated_stages(root))


def fetch(root: Path, path: Path | str, rev: str, destination: Path) -> None:
    """Copy a file or folder as it was at `rev`, from git, the cache or the remote. `path` is from `root`."""
    try:
        with _open(root) as repo, repo.switch(rev):
            repo.dvcfs.get(f"/{Path(path).as_posix()}", str(destination))
    except (FileNotFoundError, DataIndexDirError) as error:
        raise UserError(f"{path} is not in {rev}, or neither the cache nor the remote holds it") from error
    except (UserError, OSError) as error:
        raise UserError(f"cannot get {path} at {rev}: {error}") from error


def read_at(root: Path, path: Path, rev: str) -> bytes | None:
    """A file that git holds at `rev`, or None where there is no such file or commit."""
    with _open(root) as repo, suppress(FileNotFoundError, RevError), repo.switch(rev):
        return repo.fs.read_bytes(repo.fs.join(repo.root_dir, path.as_posix()))
    return None


def folder_md5(path: Path) -> str:
    """The hash that dvc.lock would record for the folder, which ends in `.dir`."""
    tree = Tree()
    for file in filter(Path.is_file, path.rglob("*")):
        if DVC_IGNORED.isdisjoint(parts := file.relative_to(path).parts):
            tree.add(parts, None, HashInfo("md5", file_md5(str(file))))
    tree.digest()
    return tree.oid


def content_md5(path: Path) -> str:
    """The same, for a file or a folder."""
    return folder_md5(path) if path.is_dir() else file_md5(str(path))


def run_cache_folder(root: Path) -> Path:
    with _open(root) as repo:
        return Path(repo.stage_cache.cache_dir)


def experiment_ref(commit: str, name: str) -> str:
    """The git ref under which `dvc exp` finds an experiment of `commit`."""
    return str(ExpRefInfo(commit, name))


def parse_lock(text: str) -> dict[str, Any]:
    return parse_yaml(text, "dvc.lock")


def format_lock(content: Mapping[str, Any]) -> str:
    """Part of dvc.lock, folded as DVC folds it."""
    return dumps_yaml(content)


@contextmanager
def _open(root: Path) -> Iterator[Repo]:
    """It never stages files in git, and its errors are the user's."""
    LOADERS[".yaml"] = LOADERS[".lock"] = _load_params
    try:
        with Repo(str(root.resolve()), config={"core": {"autostage": False}}) as repo:
            yield repo
    except DvcException as error:
        raise UserError(_describe(error)) from error


def _load_params(path: str, fs: FileSystem, **_: Any) -> Any:
    # DVC parses params.yaml seven times for each stage that it runs, which is most of its own time.
    return copy.deepcopy(_parse_once(fs.read_text(path, encoding="utf-8"), path))


def _describe(error: BaseException) -> str:
    """DVC's message and its causes, on one line."""
    message = " ".join(str(error).split())
    return f"{message}: {_describe(error.__cause__)}" if error.__cause__ else message


def _in_dvc_yaml(stage: Stage) -> bool:
    return stage.path_in_repo == "dvc.yaml"


def _name(stage: Stage) -> str:
    if not isinstance(stage, PipelineStage):
        return stage.path_in_repo
    return str(stage.name) if _in_dvc_yaml(stage) else f"{stage.path_in_repo}:{stage.name}"


def _local(entries: Sequence[Output]) -> list[Path]:
    return [Path(entry.fs_path) for entry in entries if entry.is_in_repo]


@contextmanager
def _exit_statuses() -> Iterator[list[int]]:
    """The exit status of each command that DVC runs meanwhile. DVC itself tells them in prose alone."""
    statuses: list[int] = []

    def run(executable: str, cmd: str, **options: Any) -> None:
        statuses.append(subprocess.call(running._make_cmd(executable, cmd), **options))
        if statuses[-1]:
            raise StageCmdFailedError(cmd, statuses[-1])

    original, running._run = running._run, run
    try:
        yield statuses
    finally:
        running._run = original


@contextmanager
def _private_locks(repo: Repo) -> Iterator[None]:
    """Give `repo` locks of its own, for a reader or for work under a lock that is already held."""
    shared = repo.lock, repo.tmp_dir
    with tempfile.TemporaryDirectory(dir=repo.tmp_dir) as folder:
        repo.lock, repo.tmp_dir = LockNoop(), folder
        repo.lock.lock()
        try:
            yield
        finally:
            repo.lock, repo.tmp_dir = shared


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
