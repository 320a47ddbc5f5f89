"""The sweep flow, as the UI runs it and as `tensorrail sweep` does."""

from collections.abc import Sequence

from prefect import flow
from prefect.states import State
from pydantic import PositiveInt

from tensorrail.orchestration.flows.building import ExperimentName
from tensorrail.orchestration.flows.sweeping import run_sweep, sweep_unattended
from tensorrail.orchestration.sweeps.sweep import Sweep


@flow(name="sweep")
def sweep_flow(
    experiment: ExperimentName,
    settings: Sequence[str],
    trials: PositiveInt | None = None,
    seeds: PositiveInt | None = None,
    jobs: PositiveInt | None = None,
    scheduler: str | None = None,
    apply: bool = False,
) -> State:
    """Search an experiment's settings on Dask, and rank the trials by their validation score.

    Args:
        experiment: The experiment to start from.
        settings: One KEY=VALUES an item, such as train.batch_size=32,64 or train.learning_rate=1e-4..1e-2.
        trials: How many trials Optuna chooses. Leave it empty to try the whole grid.
        seeds: Train each trial this many times, and rank by the mean.
        jobs: How many trials run at once on this machine. By default, one for each core or GPU.
        scheduler: The address of your own Dask scheduler. By default the trials run on this machine.
        apply: Write the winner into params.yaml.
    """
    return sweep_unattended(
        experiment, settings, trials=trials, seeds=seeds, jobs=jobs, scheduler=scheduler, apply=apply
    )


def run_in_terminal(sweep: Sweep, settings: Sequence[str]) -> State:
    """Run a sweep that was checked and made ready before Prefect loaded."""

    @flow(name="sweep")
    def run(experiment: str, settings: Sequence[str]) -> State:
        return run_sweep(sweep, print_table=True)

    return run(sweep.config.name, settings, return_state=True)
