"""Run a stage so that its outputs appear whole, and only if its inputs stood still."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import stages
from tensorrail import process
from tensorrail.custom.files import Files, used_files
from tensorrail.custom.stamps import stamp
from tensorrail.data.storage import checksums
from tensorrail.errors import UserError
from tensorrail.files import file_states
from tensorrail.settings.params import read_params
from tensorrail.workspace import installed, paths
from tensorrail.workspace.arguments import are_spelled
from tensorrail.workspace.lock import LOCK, is_checkout, read_lock, require_locked, stage_reach


class StageRun:
    """One run of one stage. It remembers what the stage read and holds back what it writes."""

    def __init__(self, stage: str, name: str) -> None:
        self.name, self._stage = name, stage
        self._library = require_locked(Path.cwd(), stage)
        self._params = read_params(paths.PARAMS)
        self._keys: list[tuple[str, str]] = []
        self._inputs: dict[Path, list[tuple[Path, int, int]]] = {}
        self._outputs: list[Path] = []
        self._staging = paths.STAGING / stage / name
        shutil.rmtree(self._staging, ignore_errors=True)

    def settings(self, group: str, *sections: str) -> dict[str, Any]:
        """All of params.yaml, unchecked. The stage uses `sections` of its block in `group`."""
        self._keys += [(group, section) for section in sections]
        # DVC records the command that it started. An edit since then would be recorded as the old settings.
        by_dvc = os.environ.get("DVC_STAGE", "").rpartition(":")[2] == f"{self._stage}@{self.name}"
        if by_dvc and not are_spelled(self._settings(self._params), sys.argv[2:]):
            raise UserError(
                "params.yaml has other settings than this stage's command; after an edit during the build, "
                "run it again; otherwise undo your edit to the command's arguments in dvc.yaml"
            )
        return self._params

    def custom_files(self, group: str) -> Files:
        """The user's files that the block names, which must be those that DVC has seen."""
        block, path = self._params[group][self.name], paths.STAMPS / group / self.name
        files = used_files(Path.cwd(), block)
        if not path.is_file() or self.input(path).read_bytes() != stamp(block, files):
            raise UserError("custom/ or params.yaml changed since the `stamps` stage ran; run `dvc repro`")
        return files

    def input(self, path: Path) -> Path:
        self._inputs[path] = file_states(path)
        return path

    def output(self, path: Path) -> Path:
        """Where to write what will become `path`."""
        self._outputs.append(path)
        (self._staging / path).parent.mkdir(parents=True, exist_ok=True)
        return self._staging / path

    def fingerprint(self) -> str:
        """A hash of the settings, data and code read so far."""
        settings = json.dumps([self._library, self._settings(self._params)], sort_keys=True)
        digest = hashlib.sha256(settings.encode())
        script = Path("stages", f"{self._stage}.py")
        for path in [script, *(path for states in self._inputs.values() for path, _, _ in states)]:
            digest.update(checksums.digest(path).encode())
        return digest.hexdigest()[:12]

    def finish(self) -> None:
        """DVC hashes inputs after a stage ends, and would record an edit made meanwhile as built."""
        edited = [path for path, states in self._inputs.items() if file_states(path) != states]
        edited += self._edited_code()
        if self._settings(read_params(paths.PARAMS)) != self._settings(self._params):
            edited.append(paths.PARAMS)
        if read_lock(Path.cwd()).stages.get(self._stage) != self._library:
            edited.append(Path(LOCK))
        if edited:
            raise UserError(f"{os.path.relpath(edited[0])} changed while this stage ran; run it again")
        for path in self._outputs:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(path, ignore_errors=True)
            shutil.move(self._staging / path, path)

    def clean(self) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)

    def _edited_code(self) -> list[Path]:
        touched = [
            path for path in _code(self._stage) if stages.STARTED <= path.stat().st_ctime_ns <= time.time_ns()
        ]
        if not touched or is_checkout(Path.cwd()):
            return touched
        # A new hard link, as uv makes for another environment, touches an installed file but is no edit.
        require_locked(Path.cwd(), self._stage)
        return [path for path in touched if not path.is_relative_to(installed.PACKAGE)]

    def _settings(self, params: dict[str, Any]) -> list[Any]:
        return [params[group].get(self.name, {}).get(section) for group, section in self._keys]


def run_stage(stage: str, work: Callable[[StageRun], None]) -> NoReturn:
    """Run `work` for the block named on the command line. Further arguments repeat its settings."""
    process.claim()
    name, status = sys.argv[1], 0
    try:
        run = StageRun(stage, name)
        try:
            work(run)
            run.finish()
        finally:
            run.clean()
    except (UserError, OSError) as error:
        print(f"error: {stage}@{name}: {error}", file=sys.stderr)
        status = getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        status = 130
    sys.stdout.flush()
    os._exit(status)  # TensorFlow's teardown takes time in which an edit would go unseen.


def _code(stage: str) -> list[Path]:
    """The script, and the modules that it has loaded. A fork also holds some that only other stages use."""
    names = ["__main__", *stage_reach(Path.cwd(), stage).modules]
    modules = [sys.modules[name] for name in names if name in sys.modules]
    return sorted(Path(module.__file__) for module in modules if module.__file__)
