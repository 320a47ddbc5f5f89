"""Where a server's models come from: a workspace, or exports."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from tensorrail.errors import UserError
from tensorrail.models.predictor import Predictor
from tensorrail.production import in_use
from tensorrail.production.exported import ExportedPredictor, identify, numbered
from tensorrail.settings.params import check_name, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


class ModelSource(Protocol):
    def names(self) -> list[str]:
        """Those that may have a model now."""

    def version(self, name: str) -> str | None:
        """That of the model which `load` would give, if any. It is asked before each answer."""

    def load(self, name: str) -> tuple[str, Predictor]:
        """A model with its version."""

    def is_withdrawn(self, name: str) -> bool:
        """Of one that has no version: whether it is gone for good, and not just until a build ends."""


class WorkspaceModels:
    """Each experiment's model in use, or else its latest build."""

    def __init__(self, chosen: Sequence[str] = ()) -> None:
        self._chosen, self._root = list(chosen), root()

    def names(self) -> list[str]:
        if self._chosen:
            return self._chosen
        names = set()
        for path in (*(self._root / paths.MODELS).glob("*"), *(self._root / paths.PRODUCTION).glob("*")):
            with suppress(UserError):
                check_name(path.name)
                names |= {path.name} if path.is_dir() else set()
        return sorted(names)

    def version(self, name: str) -> str | None:
        return in_use.version(name)

    def load(self, name: str) -> tuple[str, Predictor]:
        return in_use.load_with_version(name)

    def is_withdrawn(self, name: str) -> bool:
        return name not in read_params(self._root / paths.PARAMS)["experiments"]


class Exports:
    """Each folder is an export, or holds numbered ones, of which the highest is served."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders: dict[str, Path] = {}
        for folder in map(Path.resolve, folders):
            name = identify(_newest(folder)).name or folder.name
            if self._folders.setdefault(name, folder) != folder:
                raise UserError(f"{self._folders[name]} and {folder} are both exports of {name}; serve one")

    def names(self) -> list[str]:
        return list(self._folders)

    def version(self, name: str) -> str | None:
        return identify(_newest(self._folders[name])).version

    def load(self, name: str) -> tuple[str, Predictor]:
        identity = identify(folder := _newest(self._folders[name]))
        predictor = ExportedPredictor(folder)
        if identify(folder) != identity:
            raise UserError(f"{folder} changed while it was read")
        return identity.version, predictor

    def is_withdrawn(self, name: str) -> bool:
        return False


def _newest(folder: Path) -> Path:
    return [folder, *numbered(folder)][-1]
