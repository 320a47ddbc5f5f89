"""Find the folder of an experiment's model, in the workspace or at any commit."""

import json
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.production import store
from tensorrail.production.history import history_file, parse_history
from tensorrail.settings.params import check_name, read_params
from tensorrail.settings.section import suggest
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def latest_model(name: str) -> Path:
    check_name(name)
    if not (folder := root() / paths.MODELS / name).is_dir():
        require_experiment(name)
        raise UserError(
            f"{name} has no model here; run `dvc repro`, or `dvc checkout` or `dvc pull` to restore one"
        )
    return _of_known_code(name, None, folder)


def fetch_latest_model(name: str, rev: str, scratch: Path) -> Path:
    """A copy, inside `scratch`, of the latest build's at `rev`."""
    from tensorrail.orchestration.dvc_internals import fetch

    check_name(name)
    try:
        fetch(root(), paths.MODELS / name, rev, folder := scratch / name)
    except UserError as error:
        raise UserError(
            f"cannot get the model of {name} at {rev!r} ({error}). "
            "That commit's dvc.lock must list it, and the cache or the remote must hold it"
        ) from error
    return _of_known_code(name, rev, folder)


def fetch_model_in_use(name: str, rev: str, scratch: Path) -> Path | None:
    """A copy, inside `scratch`, of the one that was in use at `rev`, if any was."""
    from tensorrail.orchestration.dvc_internals import fetch, read_at

    history = parse_history(read_at(root(), history_file(name), rev) or b"", history_file(name))
    if not history.in_use:
        return None
    fetch(root(), store.place(name, history.in_use) / store.MODEL, rev, folder := scratch / name)
    return folder


def require_experiment(name: str) -> None:
    check_name(name)
    if name not in (experiments := read_params(root() / paths.PARAMS)["experiments"]):
        raise UserError(f"no experiment is named {name!r}; {suggest(name, experiments)}")


def _of_known_code(name: str, rev: str | None, folder: Path) -> Path:
    if _format(folder) == 1:
        from tensorrail.production.provenance import require_released_code

        require_released_code(root(), name, rev, folder)
    return folder


def _format(folder: Path) -> object:
    try:
        return json.loads((folder / "model.json").read_bytes())["format"]
    except (OSError, ValueError, KeyError, TypeError):  # Loading the model says that it is damaged.
        return None
