"""Make a new workspace, or move one to the installed release."""

import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.workspace import installed
from tensorrail.workspace.git import git
from tensorrail.workspace.root import is_workspace, root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="a new or empty folder, or one in a git repository (default: here)",
    )
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--empty", action="store_true", help="leave out the recipes and their sample data")
    modes.add_argument("--upgrade", action="store_true", help="move a workspace to the installed release")


def run(arguments: Namespace) -> None:
    if arguments.upgrade:
        _upgrade((arguments.folder or root()).resolve())
    else:
        _create(arguments.folder or Path.cwd(), recipes=not arguments.empty)


def _create(folder: Path, recipes: bool) -> None:
    from tensorrail.workspace.creation import create

    uncommitted = create(folder, installed.template_root(), recipes)
    steps = [f"cd {shlex.quote(str(folder))}"]
    # Stages run whichever `python` comes first on PATH.
    programs = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != programs and (programs / "activate").exists():
        steps.insert(0, f"source {shlex.quote(str(programs / 'activate'))}")
    if uncommitted:
        steps += [*_git_adds(folder, uncommitted), 'git commit -m "Start a tensorrail workspace"']
    steps += ["dvc repro"] if recipes else ["tensorrail add NAME FILE", "dvc repro"]
    place = " in the git repository around it, and committed nothing" if uncommitted else ""
    print(f"Made the workspace {folder}{place}. Next:", *steps, sep="\n  ")


def _git_adds(folder: Path, names: list[str]) -> list[str]:
    """Commands that add these files and no others. The repository may ignore some, such as `*.csv`."""
    listed = git(folder, "ls-files", "-z", "--others", "--modified", "--exclude-standard")
    visible = set(listed.split("\0"))
    crowded = {name.partition("/")[0] for name in visible.difference(names)}
    short = {
        name if (top := name.partition("/")[0]) in crowded else top for name in visible.intersection(names)
    }
    commands = {"git add": short, "git add --force": set(names) - visible}
    return [f"{command} {' '.join(sorted(files))}" for command, files in commands.items() if files]


def _upgrade(folder: Path) -> None:
    from tensorrail.orchestration.recorded_secrets import recorded_secrets
    from tensorrail.workspace.lock import is_checkout, write_lock
    from tensorrail.workspace.upgrade import upgrade

    if not is_workspace(folder):
        raise UserError(f"{folder} is not a workspace; make one with `tensorrail init DIR`")
    if is_checkout(folder):
        write_lock(folder)
    else:
        done = upgrade(folder, installed.template_root())
        for copy in done.set_aside:
            name = copy.partition("/")[2]
            fate = "only your own stages stay in use" if name == "dvc.yaml" else "is no longer in use"
            print(f"Your edited {name} is kept as {copy}, and {fate}.")
        for name in done.left_edited:
            print(f"Your edited {name} stays in use, as this release does not change it.")
        for name, lost in done.broken.items():
            print(f"Your {name} uses {lost}, which is gone; the library is now the package `tensorrail`.")
        for name in done.regressions:
            print(f"Dataset {name} now says `task: regression`, as it would otherwise be classified.")
    print(f"The workspace is now of tensorrail {installed.release()}.")
    _list_rebuilds(folder)
    for line in recorded_secrets(folder):
        print(line)
    print("Review it with `git status` and `git diff`, run `dvc repro`, then commit.")


def _list_rebuilds(folder: Path) -> None:
    from tensorrail.orchestration.dvc_internals import stale_stage_names

    try:
        stale = stale_stage_names(folder)
    except UserError as error:  # The upgrade itself is whole.
        print(f"DVC can't tell what will rebuild: {error}")
        return
    print("Will rebuild:" if stale else "Nothing will rebuild.")
    for group in dict.fromkeys(name.partition("@")[0] for name in stale):
        print(" ", *(name for name in stale if name.partition("@")[0] == group))
