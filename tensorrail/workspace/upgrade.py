"""Move a workspace to the installed release.

An upgrade may be killed at any point and run again. Each file is written whole, the user's edits are copied
aside before anything replaces them, and the record of what the earlier release shipped changes last.
"""

import ast
import itertools
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tensorrail.custom.files import Files
from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.workspace import first_release, paths
from tensorrail.workspace.first_params import keep_regressions
from tensorrail.workspace.git import git
from tensorrail.workspace.imports import imported_names
from tensorrail.workspace.lock import LOCK, read_lock, write_lock
from tensorrail.workspace.pipeline_file import read_stages, stage_hashes, with_stages
from tensorrail.workspace.rules import merged_rules
from tensorrail.workspace.template import (
    CODE,
    PIPELINE,
    READMES,
    file_hash,
    shipped_hashes,
    workspace_files,
    write_files,
)

ASIDE = "edited-in-"  # The earlier release's number completes the name of the folder.


@dataclass(frozen=True)
class Upgrade:
    """What the user should look at afterwards. Paths are from the workspace's root."""

    set_aside: list[str]  # The copies of edited files that were replaced or dropped.
    left_edited: list[str]  # Edited files and stages that the release has not changed.
    broken: dict[str, str]  # The user's own files, each with something that it uses and that is gone.
    regressions: list[str]  # The datasets that were given a `task`, to keep their meaning.


def upgrade(root: Path, template: Path) -> Upgrade:
    release, before = _earlier_release(root)
    shipped = workspace_files(template, recipes=False)
    after, current = shipped_hashes(shipped), _current_hashes(root, [*before, *CODE, *READMES])
    changes = _changes(before, after, current)
    edited = {name for name in current if current[name] not in (before.get(name), after.get(name))}
    if own := sorted(edited & changes - before.keys()):
        raise UserError(f"this release has its own {own[0]}; rename yours, then upgrade")
    files = _new_files(root, shipped, changes) | merged_rules(root, shipped)
    files |= _new_readmes(root, shipped, before, current)
    dropped = [name for name in before if name not in after and name not in shipped and _file(name) == name]

    for name in sorted({_file(name) for name in edited & changes}):
        _copy_aside(root / name, root / f"{ASIDE}{release}" / name)
    if first_release.needs_upgrade(root) and (root / "dvc.lock").is_file():
        write_whole(root / first_release.LAST_DVC_LOCK, (root / "dvc.lock").read_bytes())
    regressions = keep_regressions(root) if first_release.needs_upgrade(root) else []
    write_files(root, files)
    _remove(root, dropped)
    write_lock(root, after)
    (root / first_release.RECORD).unlink(missing_ok=True)

    copies = sorted(filter(Path.is_file, root.glob(f"{ASIDE}*/**/*")))  # Also those of a killed upgrade.
    return Upgrade(
        [path.relative_to(root).as_posix() for path in copies],
        sorted((edited & after.keys()) - changes),
        dict(_broken(root, dropped)),
        regressions,
    )


def _earlier_release(root: Path) -> tuple[str, dict[str, str]]:
    """The workspace's release, and the hash of each file and stage that it shipped."""
    if first_release.needs_upgrade(root):
        release, hashes = first_release.RELEASE, first_release.shipped_hashes(root)
    elif (root / LOCK).exists():
        lock = read_lock(root)
        release, hashes = lock.release, lock.shipped
    else:
        raise UserError(
            f"{root} has no {LOCK}; restore it from git, or use `git pull` if this is a clone of tensorrail"
        )
    if outside := [name for name in hashes if Path(name).is_absolute() or ".." in Path(name).parts]:
        raise UserError(f"the record of the release lists {outside[0]}, outside the workspace; restore it")
    return release, {name: digest for name, digest in hashes.items() if name != PIPELINE}


def _current_hashes(root: Path, names: Collection[str]) -> dict[str, str]:
    stages = stage_hashes((root / PIPELINE).read_bytes().decode())
    files = {name: file_hash((root / name).read_bytes()) for name in names if (root / name).is_file()}
    return files | {f"{PIPELINE}:{name}": digest for name, digest in stages.items()}


def _changes(before: dict[str, str], after: dict[str, str], current: dict[str, str]) -> set[str]:
    """The files and stages to write or drop: those that the release changes, and those that are missing."""
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    wanted = (changed | (after.keys() - current.keys())) - set(READMES)
    return {name for name in wanted if current.get(name) != after.get(name)}


def _file(name: str) -> str:
    """The file that holds a file or a stage."""
    return PIPELINE if name.startswith(f"{PIPELINE}:") else name


def _new_files(root: Path, shipped: Files, changes: set[str]) -> Files:
    files = {name: shipped[name] for name in CODE if name in changes}
    if stages := sorted(name.partition(":")[2] for name in changes if _file(name) == PIPELINE):
        own = (root / PIPELINE).read_bytes().decode()
        files[PIPELINE] = with_stages(own, stages, shipped[PIPELINE].decode()).encode()
    return files


def _new_readmes(root: Path, shipped: Files, before: dict[str, str], current: dict[str, str]) -> Files:
    """That of 0.1.0 links to a manual that goes. That of custom/ keeps the folder in git, for dvc.yaml."""
    names = [name for name in READMES if name in before and current.get(name) == before[name]]
    names += [] if (root / paths.CUSTOM).exists() else ["custom/README.md"]
    return {name: shipped[name] for name in names}


def _copy_aside(file: Path, copy: Path) -> None:
    """A copy from an earlier upgrade is never replaced."""
    content = file.read_bytes()
    numbered = (copy.with_name(f"{copy.name}.{number}") for number in itertools.count(2))
    for place in itertools.chain([copy], numbered):
        if not place.exists() or place.read_bytes() == content:
            return write_whole(place, content)


def _remove(root: Path, names: Collection[str]) -> None:
    """The files, their folders' bytecode, and the folders that this leaves empty."""
    for name in names:
        (root / name).unlink(missing_ok=True)
    for folder in sorted({folder for name in names for folder in Path(name).parents[:-1]}, reverse=True):
        shutil.rmtree(root / folder / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            (root / folder).rmdir()


def _broken(root: Path, dropped: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each Python file that imports a module that is gone, and each stage that depends on one."""
    gone = {name.removesuffix(".py").removesuffix("/__init__") for name in dropped if name.endswith(".py")}
    gone = {name for name in gone if not (root / name).is_dir()}
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.py")
    for name in sorted(set(listed.split("\0"))) if gone else []:
        if not name.startswith(ASIDE) and (root / name).is_file():
            with suppress(SyntaxError, ValueError):
                package = ".".join(Path(name).parent.parts)
                modules = imported_names(ast.parse((root / name).read_bytes()), package)
                if lost := [module for module in modules if module.replace(".", "/") in gone]:
                    yield name, max(lost, key=len)
    for name, stage in read_stages((root / PIPELINE).read_bytes().decode()).items():
        deps = map(str, stage.get("do", stage).get("deps", []))
        if lost := [dep for dep in deps if dep.removesuffix(".py").rstrip("/") in gone]:
            yield f"{PIPELINE}:{name}", lost[0]
