"""The `tensorrail` command line."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

from tensorrail import process
from tensorrail.cli import commands
from tensorrail.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    process.claim()
    parser = argparse.ArgumentParser(
        prog="tensorrail",
        description="Train, version and score TensorFlow models.",
        epilog="`tensorrail init DIR` makes a new workspace; `dvc repro` builds what changed.",
    )
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except BrokenPipeError:
        return 141
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
