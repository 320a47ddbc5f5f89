"""Go back to the model that was in use before."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")


def run(arguments: Namespace) -> None:
    from tensorrail.production.promotion import rollback

    entry = rollback(arguments.name)
    print(f"{arguments.name}: rolled back from {entry.in_use_before} to {entry.version}.")
