"""The work of the flow `sweep`."""

from collections.abc import Sequence
from typing import Any

from prefect import get_run_logger
from prefect.exceptions import CancelledRun
from prefect.states import Cancelled, Completed, Failed, State

from tensorrail.errors import UserError
from tensorrail.orchestration.build import sole_run
from tensorrail.orchestration.flows.artifacts import publish_markdown, publish_plots
from tensorrail.orchestration.flows.cancelling import cancellation, current_run, stopping_with_the_run
from tensorrail.orchestration.flows.trials import run_trials
from tensorrail.orchestration.prefect_internals import drop_needless_tracebacks
from tensorrail.orchestration.sweeps.cluster import open_cluster
from tensorrail.orchestration.sweeps.config import configure_sweep
from tensorrail.orchestration.sweeps.plot import plot_sweep
from tensorrail.orchestration.sweeps.ranking import Ranking
from tensorrail.orchestration.sweeps.sweep import Sweep, open_sweep
from tensorrail.orchestration.sweeps.winner import apply_winner
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

drop_needless_tracebacks()


@stopping_with_the_run()
def sweep_unattended(experiment: str, settings: Sequence[str], **options: Any) -> State:
    """Inside a flow: check a sweep, make it ready and run it. `options` are those of `configure_sweep`."""
    try:
        with open_sweep(configure_sweep(experiment, settings, **options), get_run_logger().info) as sweep:
            return run_sweep(sweep)
    except (UserError, OSError) as error:
        return Failed(message=str(error))


def run_sweep(sweep: Sweep, print_table: bool = False) -> State:
    """Inside a flow: train the trials, report their ranking, and apply the winner if that was asked."""
    try:
        ranking = _rank(sweep)
        if print_table:
            ranking.print()
        _report(sweep, ranking)
        if sweep.config.apply:
            _apply(sweep, ranking)
    except (UserError, OSError) as error:
        return Failed(message=str(error))
    except CancelledRun:
        return Cancelled(message="the sweep was cancelled; the same command resumes it")
    return Completed(message=ranking.verdict())


def _rank(sweep: Sweep) -> Ranking:
    with open_cluster(sweep) as cluster, cancellation(current_run()) as is_cancelled:
        if not cluster.threads():
            sweep.say("Waiting for a worker to join the cluster")
        return Ranking(sweep.config, run_trials(sweep, cluster, is_cancelled))


def _report(sweep: Sweep, ranking: Ranking) -> None:
    name = sweep.config.name
    folder = paths.REPORTS / name / "sweep"
    table, plot = root() / folder / "trials.csv", root() / folder / "trials.png"
    table.parent.mkdir(parents=True, exist_ok=True)
    plot.unlink(missing_ok=True)
    ranking.save(table)
    publish_markdown(f"sweep-{name}", ranking.markdown())
    if not ranking.winners:
        raise UserError(f"every trial failed; the first: {ranking.trials[0].error}")
    plot_sweep(ranking, plot)
    publish_plots(f"sweep-plot-{name}", [plot])
    sweep.say(ranking.verdict())
    sweep.say(f"The table and the plot are in {folder}")


def _apply(sweep: Sweep, ranking: Ranking) -> None:
    config, winner = sweep.config, ranking.winners[0]
    with sole_run(sweep.say):  # An edit would fail a build that is under way.
        apply_winner(config, winner.point)
    expected = winner.results[config.seeds[0]]
    sweep.say(f"Applied to params.yaml: `dvc repro evaluate@{config.name}` will give validation {expected}")
