"""Find the workspace from the current folder."""

from pathlib import Path

from tensorrail.errors import UserError


def is_workspace(folder: Path) -> bool:
    return all((folder / name).exists() for name in ("params.yaml", "dvc.yaml", "stages"))


def find_root() -> Path | None:
    here = Path.cwd()
    return next(filter(is_workspace, (here, *here.parents)), None)


def root() -> Path:
    """The workspace that holds the current folder. `paths` names the places in it."""
    if (found := find_root()) is None:
        raise UserError("this folder is not in a workspace; make one with `tensorrail init DIR`")
    return found
