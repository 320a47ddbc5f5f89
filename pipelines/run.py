"""The flow of `tensorrail run`."""

from collections.abc import Sequence

from prefect import flow
from prefect.states import State

from tensorrail.orchestration.build import Build
from tensorrail.orchestration.flows.building import follow_build


def run_in_terminal(build: Build, experiments: Sequence[str]) -> State:
    """Follow a build that had a head start while Prefect loaded."""

    @flow(name="run")
    def run(experiments: Sequence[str]) -> State:
        return follow_build(build, experiments)

    return run(experiments, return_state=True)
