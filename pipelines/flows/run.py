"""The flow of `tensorrail run`."""

from collections.abc import Sequence

from prefect import flow
from prefect.states import State

from pipelines.flows.report import report
from pipelines.flows.tasks import follow_stages
from pipelines.orchestration.build import Build


def run_flow(build: Build, experiments: Sequence[str]) -> None:
    """Follow a build that had a head start while Prefect loaded."""

    @flow(name="run")
    def run(experiments: Sequence[str]) -> State:
        follow_stages(build)
        return report(build, experiments)

    state = run(experiments, return_state=True)
    if not build.problem():
        state.result()
