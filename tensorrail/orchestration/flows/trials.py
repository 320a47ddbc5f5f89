"""One Prefect task for each training of a sweep.

A task stays in this process and waits for its training on Dask. On a worker it would need to reach
Prefect's server, which listens on this machine alone, and to be sent its password.
"""

import json
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed, State

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.cluster import Cluster
from tensorrail.orchestration.sweeps.plan import SEED
from tensorrail.orchestration.sweeps.search import open_search
from tensorrail.orchestration.sweeps.space import Point
from tensorrail.orchestration.sweeps.sweep import Sweep
from tensorrail.orchestration.sweeps.trials import Outcome, Trial, describe

POLL_SECONDS = 2


def run_trials(sweep: Sweep, cluster: Cluster, poll: Callable[[], None]) -> list[Trial]:
    """Inside a flow, keep the cluster busy until the search ends. `poll` may raise to end it sooner."""
    plan, search = sweep.plan, open_search(sweep.plan, sweep.journal)
    trials: list[Trial] = []
    running: dict[Future[State], tuple[Trial, int]] = {}
    train, ended = _training_task(sweep, cluster, trials), 0
    while True:
        # A grid keeps the next trial ready. A search waits, so that it chooses with the latest scores.
        room = max(1, cluster.threads()) * (1 if plan.trials else 2)
        while len(running) < room and (point := search.ask()) is not None:
            trials.append(trial := Trial(len(trials) + 1, point))
            for seed in plan.seeds:
                running[train.submit(trial.number, seed, point).wrapped_future] = trial, seed
        if not running:
            return trials
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            (trial, seed), state, ended = running.pop(future), future.result(), ended + 1
            if seed not in trial.outcomes:
                raise UserError(state.message)
            settings = describe(trial.point | ({SEED: seed} if len(plan.seeds) > 1 else {}))
            sweep.say(f"[{ended}/{plan.size * len(plan.seeds)}] {settings}: {state.message}")
            if not any(other is trial for other, _ in running.values()):
                search.tell(trial)
        poll()


def _training_task(sweep: Sweep, cluster: Cluster, trials: list[Trial]) -> Any:
    @task(name="trial", task_run_name="trial {number}, seed {seed}", cache_policy=NO_CACHE)
    def train(number: int, seed: int, settings: Point) -> State:
        try:
            outcome, cached = _outcome(sweep, cluster, settings | {SEED: seed})
        except (UserError, OSError) as error:  # The sweep can't go on.
            return Failed(message=str(error))
        trials[number - 1].outcomes[seed] = outcome
        message = f"{outcome} (from an earlier sweep)" if cached else str(outcome)
        if outcome.error:
            return Failed(message=message)
        return Completed(name="Cached" if cached else "Completed", message=message)

    return train


def _outcome(sweep: Sweep, cluster: Cluster, point: Point) -> tuple[Outcome, bool]:
    """The outcome of training with `point`, and whether it was known already."""
    try:
        request = sweep.plan.request(point)
    except UserError as error:  # Two ranges may clash between their ends.
        return Outcome(error=str(error)), False
    if known := sweep.journal.read(request):
        return Outcome(**known), True
    outcome = cluster.train(json.dumps(request))
    if not outcome.accident:
        sweep.journal.write(request, asdict(outcome))
    return outcome, False
