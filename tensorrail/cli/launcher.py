"""Run `init` here, and hand every other command to the workspace above the current folder."""

import argparse
import shlex
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from tensorrail.workspace import release
from tensorrail.workspace.root import find_root
from tensorrail.workspace.installed import template_root as installed_root


def main() -> int:
    command = sys.argv[1] if sys.argv[1:] else "--help"
    if command not in ("init", "--version") and (workspace := find_root()):
        from tensorrail.cli.main import main

        sys.path.append(str(workspace))  # For the flows.
        return main()
    if command != "init" and not command.startswith("-"):
        sys.exit("error: this folder is not in a workspace; make one with `tensorrail init DIR`")
    arguments = _parser().parse_args()
    try:
        if arguments.upgrade:
            _upgrade(arguments.folder or find_root() or Path.cwd())
        else:
            _create(arguments.folder or Path.cwd(), recipes=not arguments.empty)
    except OSError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensorrail",
        description="Train, version and score TensorFlow models.",
        epilog="The other commands work inside a workspace, where --help lists them.",
    )
    parser.add_argument("--version", action="version", version=f"tensorrail {version('tensorrail')}")
    summary = "Make a new workspace, as a git and DVC repository."
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    init = commands.add_parser("init", help=summary, description=summary)
    init.add_argument("folder", metavar="DIR", nargs="?", type=Path, help="new or empty (default: here)")
    modes = init.add_mutually_exclusive_group()
    modes.add_argument("--empty", action="store_true", help="leave out the recipes and their sample data")
    modes.add_argument("--upgrade", action="store_true", help="bring this release's code into a workspace")
    return parser


def _create(root: Path, recipes: bool) -> None:
    release.create(root, installed_root(), recipes)
    steps = [f"cd {shlex.quote(str(root))}"]
    # Stages run whichever `python` comes first on PATH.
    programs = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != programs and (programs / "activate").exists():
        steps.insert(0, f"source {shlex.quote(str(programs / 'activate'))}")
    steps += ["dvc repro"] if recipes else ["tensorrail add NAME FILE", "dvc repro"]
    print(f"Made the workspace {root}. Next:", *steps, sep="\n  ")


def _upgrade(root: Path) -> None:
    for name in release.upgrade(root, installed_root()):
        print(f"{name} had edits of yours, which are now only in the last commit.")
    print(
        f"The code is now that of tensorrail {version('tensorrail')}. "
        "Review it with `git status` and `git diff`, run `dvc repro`, then commit."
    )
