"""Build what changed, as `dvc repro` does, with independent stages side by side."""

from argparse import ArgumentParser, Namespace

from stages.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to build (default: all)")
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="stages at once (default: one a core)")


def run(arguments: Namespace) -> None:
    from pipelines.orchestration.build import chosen_experiments, sole_run, start_build
    from pipelines.orchestration.progress import show_progress
    from pipelines.orchestration.server import server_for_run
    from pipelines.results import print_results

    if arguments.jobs is not None and arguments.jobs < 1:
        raise UserError(f"--jobs should be at least 1, found {arguments.jobs}")
    with sole_run(print), show_progress() as watch:
        names = chosen_experiments(arguments.names)
        with start_build(arguments.names, arguments.jobs, watch) as build:
            stale: set[str] = set()
            if build.has_work():
                with server_for_run():
                    from pipelines.flows.run import run_flow

                    run_flow(build, names)
                    from pipelines.graph import stale_experiments

                    stale = {*build.unbuilt(names), *stale_experiments()}
            else:
                print("Nothing to do: everything is up to date.")
    print_results(stale, names)
    build.check()
