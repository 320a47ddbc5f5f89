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
from prefect.exceptions import CancelledRun
from prefect.states import Completed, Failed, State

from tensorrail.errors import UserError
from tensorrail.orchestration.flows.cancelling import POLL_SECONDS
from tensorrail.orchestration.sweeps.cluster import Cluster
from tensorrail.orchestration.sweeps.config import SEED
from tensorrail.orchestration.sweeps.search import open_search
from tensorrail.orchestration.sweeps.space import Point
from tensorrail.orchestration.sweeps.sweep import Sweep
from tensorrail.orchestration.sweeps.trials import TrainingResult, Trial, describe


def run_trials(sweep: Sweep, cluster: Cluster, is_cancelled: Callable[[], bool]) -> list[Trial]:
    """Inside a flow, keep the cluster busy until the search ends."""
    config, search = sweep.config, open_search(sweep.config, sweep.journal)
    trials: list[Trial] = []
    running: dict[Future[State], tuple[Trial, int]] = {}
    train, ended = _training_task(sweep, cluster, trials), 0
    while True:
        # A grid keeps the next trial ready. A search waits, so that it chooses with the latest scores.
        room = max(1, cluster.threads()) * (1 if config.trials else 2)
        while len(running) < room and (point := search.ask()) is not None:
            trials.append(trial := Trial(len(trials) + 1, point))
            for seed in config.seeds:
                running[train.submit(trial.number, seed, point).wrapped_future] = trial, seed
        if not running:
            return trials
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            (trial, seed), state, ended = running.pop(future), future.result(), ended + 1
            if seed not in trial.results:
                raise UserError(state.message)
            settings = describe(trial.point | ({SEED: seed} if len(config.seeds) > 1 else {}))
            sweep.say(f"[{ended}/{config.size * len(config.seeds)}] {settings}: {state.message}")
            if not any(other is trial for other, _ in running.values()):
                search.tell(trial)
        if is_cancelled():
            raise CancelledRun


def _training_task(sweep: Sweep, cluster: Cluster, trials: list[Trial]) -> Any:
    @task(name="trial", task_run_name="trial {number}, seed {seed}", cache_policy=NO_CACHE)
    def train(number: int, seed: int, settings: Point) -> State:
        try:
            result, cached = _result(sweep, cluster, settings | {SEED: seed})
        except (UserError, OSError) as error:  # The sweep can't go on.
            return Failed(message=str(error))
        trials[number - 1].results[seed] = result
        message = f"{result} (from an earlier sweep)" if cached else str(result)
        if result.error:
            return Failed(message=message)
        return Completed(name="Cached" if cached else "Completed", message=message)

    return train


def _result(sweep: Sweep, cluster: Cluster, point: Point) -> tuple[TrainingResult, bool]:
    """The result of training with `point`, and whether it was known already."""
    try:
        request = sweep.config.request(point)
    except UserError as error:  # Two ranges may clash between their ends.
        return TrainingResult(error=str(error)), False
    if known := sweep.journal.read(request):
        return TrainingResult(**known), True
    result = cluster.train(json.dumps(request))
    if not result.accident:
        sweep.journal.write(request, asdict(result))
    return result, False
