"""Remove an experiment, its dataset if no other uses it, and what they built. The raw data stays."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment, or a dataset that none uses")


def run(arguments: Namespace) -> None:
    from tensorrail.cli.adding.remove import remove

    remove(arguments.name)
