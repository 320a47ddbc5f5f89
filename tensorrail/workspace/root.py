"""Find the workspace from the current folder."""

from pathlib import Path

from tensorrail.errors import UserError


def find_root() -> Path | None:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if all((folder / name).exists() for name in ("params.yaml", "dvc.yaml", "stages")):
            return folder
    return None


def root() -> Path:
    """The workspace that holds the current folder. `paths` names the places in it."""
    if (found := find_root()) is None:
        raise UserError("this folder is not in a workspace; make one with `tensorrail init DIR`")
    return found
