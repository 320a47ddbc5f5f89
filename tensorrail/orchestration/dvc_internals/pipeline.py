"""The stages and their outputs."""

import copy
import functools
import hashlib
import logging
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.output import Output
from dvc.repo import Repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.stage import PipelineStage, Stage
from dvc.stage import run as running
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.serialize import to_single_stage_lockfile
from dvc.utils.serialize import dumps_yaml
from dvc_data.hashfile.checkout import CheckoutError, checkout

from tensorrail.custom.stamps import all_stamps
from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.dvc_internals.repository import describe, lock_if_idle, open_repo, private_locks
from tensorrail.orchestration.stage_forks import StageForks
from tensorrail.settings.params import read_params
from tensorrail.workspace import paths
from tensorrail.workspace.lock import outdated_stages

# Cheap stages that rerun on any edit, and pass on to each other stage only the part that concerns it.
PRELIMINARY = ("library", "stamps")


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

    def sources(self, names: Collection[str]) -> set[Path]:
        """What these stages need and no command writes: their definitions, settings, code and raw data."""
        stages = [self._stages[name] for name in names]
        read = {path for stage in stages for path in [Path(stage.path), *_local(stage.deps)]}
        written = {path for stage in stages if stage.cmd for path in _local(stage.outs)}
        return {path for path in read if written.isdisjoint([path, *path.parents])}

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

    def reproduce(self, name: str, forks: StageForks | None = None) -> StageResult:
        """Run one stage, or restore it from the run cache. Only what its command prints is printed.

        dvc.lock is left to the caller, so that several processes can do this at once.
        """
        stage = self._stages[name]
        logging.getLogger("dvc").setLevel(logging.WARNING)
        with chdir(self.root), private_locks(self._repo), _exit_statuses(forks) as statuses:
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
                return StageResult(error=describe(error))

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
    with open_repo(root) as repo, private_locks(repo):
        yield Pipeline(repo)


@contextmanager
def locked_pipeline(root: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[Pipeline]:
    """Under DVC's lock, once no other DVC command is at work in the workspace."""
    with open_repo(root) as repo:
        if not lock_if_idle(repo):
            on_wait()
            while not lock_if_idle(repo):
                time.sleep(1)
        try:
            with private_locks(repo):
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


def _in_dvc_yaml(stage: Stage) -> bool:
    return stage.path_in_repo == "dvc.yaml"


def _name(stage: Stage) -> str:
    if not isinstance(stage, PipelineStage):
        return stage.path_in_repo
    return str(stage.name) if _in_dvc_yaml(stage) else f"{stage.path_in_repo}:{stage.name}"


def _local(entries: Sequence[Output]) -> list[Path]:
    return [Path(entry.fs_path) for entry in entries if entry.is_in_repo]


@contextmanager
def _exit_statuses(forks: StageForks | None) -> Iterator[list[int]]:
    """The exit status of each command that DVC runs meanwhile. DVC itself tells them in prose alone."""
    statuses: list[int] = []

    def run(executable: str, cmd: str, **options: Any) -> None:
        status = forks.run(cmd, Path(options["cwd"]), options["env"]) if forks else None
        statuses.append(
            subprocess.call(running._make_cmd(executable, cmd), **options) if status is None else status
        )
        if statuses[-1]:
            raise StageCmdFailedError(cmd, statuses[-1])

    original, running._run = running._run, run
    try:
        yield statuses
    finally:
        running._run = original
