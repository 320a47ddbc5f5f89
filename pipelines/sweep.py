"""The sweep flow, as the UI runs it and as `tensorrail sweep` does."""

from collections.abc import Sequence
from uuid import UUID

from prefect import flow, get_run_logger, runtime
from prefect.client.orchestration import get_client
from prefect.exceptions import CancelledRun
from prefect.states import Cancelled, Completed, Failed, State
from pydantic import PositiveInt

from tensorrail.errors import UserError
from tensorrail.orchestration.build import sole_run
from tensorrail.orchestration.flows.artifacts import publish_markdown, publish_plots
from tensorrail.orchestration.flows.trials import run_trials
from tensorrail.orchestration.programs import ROOT
from tensorrail.orchestration.sweeps.cluster import open_cluster
from tensorrail.orchestration.sweeps.plan import plan_sweep
from tensorrail.orchestration.sweeps.plot import plot_sweep
from tensorrail.orchestration.sweeps.ranking import Ranking
from tensorrail.orchestration.sweeps.sweep import Sweep, open_sweep
from tensorrail.orchestration.sweeps.winner import apply_winner
from tensorrail.workspace import paths


@flow(name="sweep")
def sweep_flow(
    experiment: str,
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
        jobs: How many trials run at once on this machine. By default, one for each core.
        scheduler: The address of your own Dask scheduler. By default the trials run on this machine.
        apply: Write the winner into params.yaml.
    """
    try:
        plan = plan_sweep(experiment, settings, trials, seeds, jobs, scheduler, apply)
        with open_sweep(plan, get_run_logger().info) as sweep:
            return _conclude(sweep, _rank(sweep))
    except UserError as error:
        return Failed(message=str(error))
    except CancelledRun:
        return Cancelled()


def run_in_terminal(sweep: Sweep, settings: Sequence[str]) -> None:
    """Run a sweep that was checked and made ready before Prefect loaded."""

    @flow(name="sweep")
    def run(experiment: str, settings: Sequence[str]) -> State:
        try:
            ranking = _rank(sweep)
            ranking.print()
            return _conclude(sweep, ranking)
        except (UserError, OSError) as error:
            return Failed(message=str(error))
        except CancelledRun:
            return Cancelled(message="the sweep was cancelled; the same command resumes it")

    state = run(sweep.plan.name, settings, return_state=True)
    if not state.is_completed():
        raise UserError(state.message)


def _rank(sweep: Sweep) -> Ranking:
    with open_cluster(sweep) as cluster, get_client(sync_client=True) as client:

        def obey_cancel() -> None:
            """The UI's Cancel reaches a run through its worker, and a run from the terminal has none."""
            state = client.read_flow_run(UUID(runtime.flow_run.id)).state
            if state and (state.is_cancelling() or state.is_cancelled()):
                raise CancelledRun

        if not cluster.threads():
            sweep.say("Waiting for a worker to join the cluster")
        return Ranking(sweep.plan, run_trials(sweep, cluster, obey_cancel))


def _conclude(sweep: Sweep, ranking: Ranking) -> State:
    plan, folder = sweep.plan, paths.REPORTS / sweep.plan.name / "sweep"
    table, plot = ROOT / folder / "trials.csv", ROOT / folder / "trials.png"
    table.parent.mkdir(parents=True, exist_ok=True)
    plot.unlink(missing_ok=True)
    ranking.save(table)
    publish_markdown(f"sweep-{plan.name}", ranking.markdown())
    if not ranking.winners:
        raise UserError(f"every trial failed; the first: {ranking.trials[0].error}")
    plot_sweep(ranking, plot)
    publish_plots(f"sweep-plot-{plan.name}", [plot])
    sweep.say(ranking.verdict())
    sweep.say(f"The table and the plot are in {folder}")
    if plan.apply:
        with sole_run(sweep.say):  # An edit would fail a build that is under way.
            apply_winner(plan, ranking.winners[0].point)
        expected = ranking.winners[0].outcomes[plan.seeds[0]]
        sweep.say(f"Applied to params.yaml: `dvc repro evaluate@{plan.name}` will give validation {expected}")
    return Completed(message=ranking.verdict())
