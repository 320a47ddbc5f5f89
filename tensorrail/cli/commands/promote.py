"""Put the latest build in use, if it is fresh and not worse than the baseline or the model in use."""

from argparse import ArgumentParser, Namespace

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("--from", dest="other", metavar="OTHER", help="take this experiment's latest build")
    parser.add_argument("--force", action="store_true", help="put it in use whatever the gate would say")


def run(arguments: Namespace) -> None:
    from tensorrail.production.promotion import promote

    name = arguments.name
    ruling = promote(
        name,
        arguments.other,
        arguments.force,
        lambda: print("Waiting for another command to end", flush=True),
    )
    if not ruling.passed:
        stays = f" Model {ruling.in_use} stays in use." if ruling.in_use else ""
        raise UserError(
            f"{name}: build {ruling.version} was refused: {ruling.reason}.{stays} --force overrules this"
        )
    if ruling.version == ruling.in_use:
        print(f"{name}: model {ruling.version} is in use already.")
    else:
        print(f"{name}: model {ruling.version} is now in use: {ruling.reason}.")
