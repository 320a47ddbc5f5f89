"""Build what changed, as `dvc repro` does, with independent stages side by side."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.orchestration.build import Build

# Prefect takes two processes to start. Together they then weigh as much as one stage.
PREFECT_NICENESS = 3


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to build (default: all)")
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="stages at once (default: one a core)")


def run(arguments: Namespace) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from tensorrail.evaluation.results import print_results
    from tensorrail.orchestration.build import last_stages, sole_run, start_build
    from tensorrail.orchestration.checking import check_jobs, check_settings
    from tensorrail.orchestration.progress import show_progress

    check_jobs(arguments.jobs)
    names = check_settings(root(), arguments.names)
    with (
        sole_run(lambda text: print(text, flush=True)),
        ThreadPoolExecutor(1) as pool,
        show_progress() as watch,
        start_build(last_stages(arguments.names), arguments.jobs, watch, recheck=True) as build,
    ):
        if build.has_work():
            printed = pool.submit(_print_when_built, build, names)
            _follow(build, names)
            printed.result()
        else:
            print("Nothing to do: no stage has changed.")
            print_results(names, stale=())
    build.check()


def _print_when_built(build: "Build", names: list[str]) -> None:
    """A short build ends before Prefect has started, and its scores need not wait for that."""
    from tensorrail.evaluation.results import print_results

    build.ended.wait()
    if not build.error:
        print_results(names, {*build.unbuilt(names), *build.stale})
        if sys.stdout.isatty():
            print("Recording the run in Prefect...")


def _follow(build: "Build", names: list[str]) -> None:
    from tensorrail.orchestration.programs import workspace_flows
    from tensorrail.orchestration.server import server_for_run

    os.nice(PREFECT_NICENESS)
    with server_for_run():
        state = workspace_flows("run").run_in_terminal(build, names)
        if not build.problem():
            state.result()  # Raises if the flow itself failed.
