"""Do one round of the routine: refresh the data, build, pass the gate, predict, score and report."""

from argparse import ArgumentParser, Namespace

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to update (default: all)")
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="stages at once (default: one a core)")
    parser.add_argument(
        "--force", action="store_true", help="take new data even if it looks broken beside the old"
    )


def run(arguments: Namespace) -> None:
    from tensorrail.orchestration.checking import check_jobs
    from tensorrail.orchestration.rounds import run_round
    from tensorrail.orchestration.terminal import Terminal

    check_jobs(arguments.jobs)
    if problems := run_round(arguments.names, arguments.force, Terminal(arguments.jobs)).problems():
        raise UserError(" ".join(problems))
