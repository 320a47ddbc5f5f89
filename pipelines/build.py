"""The flow that the UI runs and schedules."""

from collections.abc import Sequence

from prefect import flow
from prefect.states import State
from pydantic import PositiveInt

from tensorrail.orchestration.flows.building import ExperimentName, build_unattended


@flow(name="build")
def build_flow(
    experiments: Sequence[ExperimentName] = (), jobs: PositiveInt | None = None, force: bool = False
) -> State:
    """One round, as `tensorrail update`: refresh, build, pass the gate, predict, score, report and record.

    Args:
        experiments: The experiments to update. Leave it empty for all of them.
        jobs: How many stages run at once. By default, one for each core.
        force: Take new data even if it looks broken beside the old, as with far fewer rows.
    """
    return build_unattended(experiments, jobs, force)
