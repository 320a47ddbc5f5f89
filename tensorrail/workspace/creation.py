"""Lay out a new workspace, as a git repository of its own or inside one that exists."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorrail.custom.files import Files
from tensorrail.errors import UserError
from tensorrail.workspace import installed, paths
from tensorrail.workspace.git import STAND_IN, git, git_agrees
from tensorrail.workspace.lock import LOCK, write_lock
from tensorrail.workspace.root import is_workspace
from tensorrail.workspace.rules import merged_config, merged_rules
from tensorrail.workspace.template import (
    READMES,
    RULES,
    read_files,
    shipped_hashes,
    workspace_files,
    write_files,
)

HARMLESS = (".venv", ".DS_Store")
CONFIG = ".dvc/config"
# Stages replace what is in these, and the ignore files hide it from git.
OUTPUTS = (paths.STAMPS, paths.INGESTED, paths.NORMALIZED, paths.WINDOWS, paths.MODELS, paths.REPORTS)


def create(root: Path, template: Path, recipes: bool) -> list[str]:
    """Make the workspace. Returns the files to commit, which a repository of its own has done already."""
    root = root.resolve()
    if is_workspace(root):
        raise UserError(f"{root} is a workspace already; `tensorrail init --upgrade` upgrades it")
    shipped = workspace_files(template, recipes)
    nearest = next(folder for folder in (root, *root.parents) if folder.is_dir())
    own_repository = not any((folder / ".git").exists() for folder in (nearest, *nearest.parents))
    if own_repository:
        _require_empty(root)
    else:
        _require_not_ignored(root, nearest)
        _require_no_collision(root, shipped)
    files = _beside_the_users(root, shipped)
    with _undone_on_failure(root, [*files, LOCK, ".git", str(paths.SCRATCH)]):
        write_files(root, files)
        write_lock(root, shipped_hashes(shipped))
        if own_repository:
            _start_repository(root, [*files, LOCK])
    return [] if own_repository else sorted([*files, LOCK])


def _require_empty(root: Path) -> None:
    if found := sorted(path.name for path in root.glob("*") if path.name not in HARMLESS):
        raise UserError(
            f"{root} already holds {found[0]}; name a new or empty folder, or `git init` it first"
        )


def _require_not_ignored(root: Path, nearest: Path) -> None:
    top = git(nearest, "rev-parse", "--show-toplevel")
    if git_agrees(nearest, "check-ignore", "--quiet", "--no-index", str(root / paths.PARAMS)):
        raise UserError(
            f"the git repository {top} ignores {root}, so nothing there would be versioned; "
            "name another folder, or take the rule out of its ignore file"
        )


def _require_no_collision(root: Path, shipped: Files) -> None:
    names = [*(shipped.keys() - {*RULES, *READMES, CONFIG, "data/raw/README.md"}), LOCK, "dvc.lock"]
    found = [name for name in names if os.path.lexists(root / name)]
    found += [f"{folder}/" for folder in OUTPUTS if any((root / folder).glob("*"))]
    if found:
        raise UserError(
            f"{root} already holds {min(found)}, a name that a workspace needs; "
            "make it in a subfolder, as in `tensorrail init ml`"
        )


def _beside_the_users(root: Path, shipped: Files) -> Files:
    """What to write, so that the folder keeps its own README, ignore rules and DVC settings."""
    own = read_files(root, shipped)
    config = merged_config(own.get(CONFIG, b"").decode(), shipped[CONFIG].decode())
    kept = {*own, *(["README.md"] if any(root.glob("README*")) else [])}
    new = {name: content for name, content in shipped.items() if name not in kept}
    new |= {CONFIG: config.encode()} if config.encode() != own.get(CONFIG) else {}
    return new | merged_rules(root, shipped)


@contextmanager
def _undone_on_failure(root: Path, names: Collection[str]) -> Iterator[None]:
    """Half a workspace would make the next try refuse the folder."""
    before = {
        name: (root / name).read_bytes() for name in names if (root / name).is_file() and name != ".git"
    }
    new = {
        path for name in names for path in (root / name, *(root / name).parents) if not os.path.lexists(path)
    }
    try:
        yield
    except BaseException:
        for path in new:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_file():
                path.unlink()
        write_files(root, before)
        raise


def _start_repository(root: Path, names: Collection[str]) -> None:
    git(root, "init", "--initial-branch=main")
    git(root, "add", "--force", "--", *names)  # A user's global ignore file may list *.csv or data/.
    is_known = all(git_agrees(root, "var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER"))
    message = f"Start a workspace with tensorrail {installed.release()}"
    git(root, "commit", "--no-verify", "--no-gpg-sign", "-m", message, variables={} if is_known else STAND_IN)
