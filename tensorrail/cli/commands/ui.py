"""Start Prefect's UI and a worker, to run and schedule builds. Ctrl-C ends them."""

import sys
from argparse import ArgumentParser, Namespace

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=4200, help="0 takes any free one (default: 4200)")


def run(arguments: Namespace) -> None:
    from tensorrail.orchestration.server import LOG, PASSWORD, server_for_ui

    print("Starting Prefect...", flush=True)
    with server_for_ui(arguments.port) as server:
        from prefect.settings import get_current_settings

        from tensorrail.orchestration.deployments import deployed

        with deployed() as tend:
            print(f"Prefect's UI is at {get_current_settings().ui_url}")
            if server:
                shown = f"{PASSWORD.read_text().strip()}, kept " if sys.stdout.isatty() else ""
                print(f"Its password is {shown}in {PASSWORD.absolute()}")
            print("Schedules run while this command does. Ctrl-C ends it.", flush=True)
            while not server or server.poll() is None:
                tend()
            raise UserError(f"Prefect's server stopped; see {LOG.absolute()}")
