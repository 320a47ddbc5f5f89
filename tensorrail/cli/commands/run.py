"""Build what changed, as `dvc repro` does, with independent stages side by side."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from tensorrail.errors import UserError
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.orchestration.build import Build


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to build (default: all)")
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="stages at once (default: one a core)")


def run(arguments: Namespace) -> None:
    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.build import last_stages, sole_run, start_build
    from tensorrail.orchestration.checking import check_settings
    from tensorrail.orchestration.progress import show_progress

    if arguments.jobs is not None and arguments.jobs < 1:
        raise UserError(f"--jobs should be at least 1, found {arguments.jobs}")
    names = check_settings(root(), arguments.names)
    with (
        sole_run(lambda text: print(text, flush=True)),
        show_progress() as watch,
        start_build(last_stages(arguments.names), arguments.jobs, watch) as build,
    ):
        if build.has_work():
            stale = _follow(build, names)
        else:
            stale = set()
            print("Nothing to do: no stage has changed.")
    print_results(names, stale)
    build.check()


def _follow(build: "Build", names: list[str]) -> set[str]:
    """Run the flow, and return the experiments that are stale after it."""
    from tensorrail.orchestration.programs import workspace_flows
    from tensorrail.orchestration.server import server_for_run

    with server_for_run():
        state = workspace_flows("run").run_in_terminal(build, names)
        if not build.problem():
            state.result()  # Raises if the flow itself failed.
        from tensorrail.orchestration.staleness import stale_experiments

        # DVC is asked again, since the user may have edited something during the build.
        return {*build.unbuilt(names), *stale_experiments()}
