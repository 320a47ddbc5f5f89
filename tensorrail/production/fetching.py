"""Find the folder of an experiment's model, in the workspace or at any commit."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.production import store
from tensorrail.production.history import History, history_file, parse_history
from tensorrail.settings.params import check_name, read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


@contextmanager
def model_folder(name: str, rev: str | None = None) -> Iterator[Path]:
    """The model's folder, which for a `rev` lasts only as long as the block."""
    check_name(name)
    workspace = root()
    with _here(workspace, name) if rev is None else _fetched(workspace, name, rev) as folder:
        if _format(folder) == 1:
            from tensorrail.production.provenance import require_released_code

            require_released_code(workspace, name, rev, folder)
        yield folder


def history_at(name: str, rev: str) -> History:
    from tensorrail.orchestration.dvc_internals import read_at

    return parse_history(read_at(root(), history_file(name), rev) or b"", history_file(name))


@contextmanager
def promoted_folder(name: str, version: str, rev: str) -> Iterator[Path]:
    """That of a model which was in use at `rev`. It lasts only as long as the block."""
    from tensorrail.orchestration.dvc_internals import fetch

    with tempfile.TemporaryDirectory() as scratch:
        fetch(root(), store.place(name, version) / store.MODEL, rev, folder := Path(scratch, name))
        yield folder


def require_experiment(name: str) -> None:
    check_name(name)
    if name not in (experiments := read_params(root() / paths.PARAMS)["experiments"]):
        raise UserError(f"no experiment is named {name!r}; {suggest(name, experiments)}")


@contextmanager
def _here(workspace: Path, name: str) -> Iterator[Path]:
    if not (workspace / paths.MODELS / name).is_dir():
        require_experiment(name)
        raise UserError(
            f"{name} has no model here; run `dvc repro`, or `dvc checkout` or `dvc pull` to restore one"
        )
    yield workspace / paths.MODELS / name


@contextmanager
def _fetched(workspace: Path, name: str, rev: str) -> Iterator[Path]:
    from tensorrail.orchestration.dvc_internals import fetch

    with tempfile.TemporaryDirectory() as scratch:
        try:
            fetch(workspace, paths.MODELS / name, rev, folder := Path(scratch, name))
        except UserError as error:
            raise UserError(
                f"cannot get the model of {name} at {rev!r} ({error}). "
                "That commit's dvc.lock must list it, and the cache or the remote must hold it"
            ) from error
        yield folder


def _format(folder: Path) -> object:
    try:
        return json.loads((folder / "model.json").read_bytes())["format"]
    except (OSError, ValueError, KeyError, TypeError):  # Loading the model says that it is damaged.
        return None
