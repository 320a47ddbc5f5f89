"""Put the latest build in use."""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("--from", dest="other", metavar="OTHER", help="take this experiment's latest build")
    parser.add_argument("--force", action="store_true", required=True, help="skip the gate")


def run(arguments: Namespace) -> None:
    from tensorrail.production.promotion import promote

    print(f"{arguments.name}: {promote(arguments.name, arguments.other, arguments.force).version} is in use.")
