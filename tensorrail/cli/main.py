"""The `tensorrail` command line."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from tensorrail import process
from tensorrail.cli import commands
from tensorrail.errors import UserError
from tensorrail.settings.urls import redacted_message
from tensorrail.workspace import first_release, installed
from tensorrail.workspace.root import root

ANYWHERE = ("init", "inspect", "serve")
BEFORE_AN_UPGRADE = ("export", "predict", "show")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the arguments that it refuses."""
        super().error(redacted_message(message))


def main(argv: Sequence[str] | None = None) -> int:
    process.claim()
    arguments = _parser().parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    try:
        if arguments.command not in ANYWHERE:
            _enter_workspace(arguments.command)
        arguments.run(arguments)
    except BrokenPipeError:
        return 141
    except (UserError, OSError) as error:
        print(f"error: {redacted_message(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tensorrail",
        description="Train, version and score TensorFlow models.",
        epilog="`tensorrail init DIR` makes a new workspace; `dvc repro` builds what changed.",
    )
    parser.add_argument("--version", action="version", version=f"tensorrail {installed.release()}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run, command=found.name)
    return parser


def _enter_workspace(command: str) -> None:
    workspace = root()
    if first_release.needs_upgrade(workspace) and command not in BEFORE_AN_UPGRADE:
        raise UserError(
            f"this workspace is of tensorrail {first_release.RELEASE}, and {installed.release()} is "
            "installed; run `tensorrail init --upgrade`"
        )
