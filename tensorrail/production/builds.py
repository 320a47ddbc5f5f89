"""An experiment's build, in the workspace or at a commit, with the data that dvc.lock says it came from."""

import shlex
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tensorrail.data.storage import checksums
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import content_md5, fetch
from tensorrail.production import store
from tensorrail.production.fetching import fetch_latest_model, latest_model
from tensorrail.production.provenance import recorded_hashes
from tensorrail.workspace import paths
from tensorrail.workspace.arguments import options
from tensorrail.workspace.root import root


class Build:
    """The workspace's latest."""

    MISMATCH_ADVICE = "run `dvc repro`"

    def __init__(self, name: str) -> None:
        self.name, self.label = name, name
        self.model = self._find_model()
        checksums.verify(self.model)
        self.version = str(store.version_of(self.model))

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset.load(self._input(f"train@{self.name}", self._normalized))

    @cached_property
    def windows(self) -> Windows:
        return Windows.load(self._input(f"train@{self.name}", paths.WINDOWS / self.name))

    @cached_property
    def source(self) -> Path:
        """The file or folder that the dataset was read from."""
        name, ingested = self._normalized.name, paths.INGESTED / self._normalized.name
        self._require_link(f"train@{self.name}", f"normalize@{name}", self._normalized)
        self._require_link(f"normalize@{name}", f"ingest@{name}", ingested)
        return self._input(f"ingest@{name}", Path(str(self._setting(f"ingest@{name}", "path"))))

    @cached_property
    def metric(self) -> str | None:
        """`evaluate.metric`, as of its last scoring."""
        metric = self._setting(f"evaluate@{self.name}", "metric")
        return None if metric == "None" else metric

    @property
    def is_scored(self) -> bool:
        """Whether `reports/NAME` is of this model. A build that failed midway leaves the report before."""
        scored = recorded_hashes(self._entry(f"evaluate@{self.name}"), "deps")
        return scored.get(paths.MODELS / self.name) == content_md5(self.model)

    @cached_property
    def _normalized(self) -> Path:
        entry = self._entry(f"train@{self.name}")
        if recorded_hashes(entry, "outs").get(paths.MODELS / self.name) != content_md5(self.model):
            raise self._mismatch(paths.MODELS / self.name)
        return next(path for path in recorded_hashes(entry, "deps") if path.parent == paths.NORMALIZED)

    @cached_property
    def _stages(self) -> dict[str, Any]:
        file = self._get(Path("dvc.lock"))
        try:
            return (YAML(typ="safe").load(file) or {}).get("stages", {}) if file.exists() else {}
        except YAMLError as error:
            raise UserError("dvc.lock is damaged or has a merge conflict; restore it from git") from error

    def _entry(self, stage: str) -> dict[str, Any]:
        return self._stages.get(stage, {})

    def _setting(self, stage: str, key: str) -> str | None:
        """As the stage last ran with it, which only its command records.

        The `stamps` entry has the settings of the last build that began, and release 0.1.0 has none.
        """
        commands = self._entry(stage).get("cmd", "")  # The user may have added commands of their own.
        lines = commands.splitlines() if isinstance(commands, str) else commands
        own = [line for line in lines if f"stages.{stage.partition('@')[0]} " in line]
        return next(iter(options(shlex.split(" ".join(own))).get(f"--{key}", [])), None)

    def _input(self, stage: str, path: Path) -> Path:
        found = self._get(path)
        if not found.exists():
            raise UserError(f"{path} is missing; run `dvc pull`, `dvc checkout` or `dvc repro`")
        if recorded_hashes(self._entry(stage), "deps").get(path) != content_md5(found):
            raise self._mismatch(path)
        return found

    def _require_link(self, reader: str, writer: str, path: Path) -> None:
        read = recorded_hashes(self._entry(reader), "deps").get(path)
        if not read or read != recorded_hashes(self._entry(writer), "outs").get(path):
            raise self._mismatch(path)

    def _mismatch(self, path: Path) -> UserError:
        return UserError(f"{path} is not as it was when {self.label} was built; {self.MISMATCH_ADVICE}")

    def _find_model(self) -> Path:
        return latest_model(self.name)

    def _get(self, path: Path) -> Path:
        return root() / path


class CommittedBuild(Build):
    """Each part is fetched into `scratch` when it is first needed."""

    MISMATCH_ADVICE = "name a commit whose build is whole"

    def __init__(self, name: str, rev: str, scratch: Path) -> None:
        self._rev, self._scratch = rev, scratch
        super().__init__(name)
        self.label = f"{name}@{rev}"

    def _find_model(self) -> Path:
        return fetch_latest_model(self.name, self._rev, Path(tempfile.mkdtemp(dir=self._scratch)))

    def _get(self, path: Path) -> Path:
        fetch(root(), path, self._rev, copy := Path(tempfile.mkdtemp(dir=self._scratch), path.name))
        return copy
