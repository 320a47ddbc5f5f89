"""Training a network."""

import math
from pathlib import Path

import numpy as np

from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.networks.cases import Cases
from tensorrail.models.networks.network import Network
from tensorrail.models.training.board import open_board
from tensorrail.models.training.checkpoints import Checkpoints
from tensorrail.models.training.flat import as_arrays, flatten
from tensorrail.models.training.history import History
from tensorrail.models.training.monitor import Monitor
from tensorrail.models.training.optimizers import first_state
from tensorrail.models.training.plan import Plan
from tensorrail.models.training.progress import show_progress
from tensorrail.models.training.run import Run
from tensorrail.models.training.steps import Steps, compiled_steps
from tensorrail.settings.train import Loss, Train


def fit(
    network: Network,
    train: Cases,
    validation: Cases | None,
    settings: Train,
    loss: Loss,
    checkpoints: Path | None,
    logs: Path | None,
    title: str | None,
    stop_at: int | None = None,
) -> History:
    """Train `network`, and leave it with the last weights, their moving average or the best, as set.

    Args:
        checkpoints: A folder for this data, settings and code alone. The caller removes it.
        logs: A folder for this run's TensorBoard events.
        title: Labels the progress. None shows none.
        stop_at: End at this step, with the schedule of the whole run.
    """
    plan = Plan(settings, network, train.count, validation.count if validation else 0, stop_at)
    steps = compiled_steps(network, settings, loss, plan.batch_size)
    monitor = Monitor(steps, plan, train, validation)
    saved = Checkpoints(checkpoints)
    weights = flatten(network.get_weights())
    run = saved.resume(Run(first_state(weights, settings), vectors={0: weights.numpy()}))
    with open_board(logs, run.step) as board, show_progress(title, run, plan.points[-1]) as show:
        if board and not run.step:
            monitor.log_start(run, board)
        while run.step < plan.points[-1] and run.points_without_gain < (settings.patience or math.inf):
            _advance(run, steps, plan, train, settings)
            if run.step in plan.points:
                _add_point(run, monitor.validation_loss(run.state.scored), plan, settings)
                if board:
                    monitor.log_point(run, board)
            show()
            saved.save_if_due(run)
    network.set_weights(as_arrays(network, run.vectors[run.kept_step]))
    shown = [step for step in run.vectors if step <= run.kept_step] if plan.snapshots else []
    snapshots = {step: as_arrays(network, run.vectors[step]) for step in shown}
    return History(run.points, run.train_loss, run.validation_loss, run.kept_step, snapshots)


def _advance(run: Run, steps: Steps, plan: Plan, train: Cases, settings: Train) -> None:
    """Do one call's steps, without passing the next point."""
    count = min(plan.steps_per_call, plan.points[len(run.points)] - run.step)
    run.state, loss_sum = steps.run(
        run.state,
        train.batch(tf.constant(plan.indices(run.step))),
        tf.constant(plan.rates(run.step), tf.float32),
        tf.constant(run.step),
        tf.constant(count),
        tf.constant(settings.seed, tf.uint32),
    )
    run.step += count
    run.loss_sum += float(loss_sum)
    _require_finite(run.loss_sum, run, settings)


def _add_point(run: Run, validation_loss: float | None, plan: Plan, settings: Train) -> None:
    """Extend the curve, and keep these weights unless early stopping has seen better."""
    vector = run.state.scored.numpy()
    _require_finite(vector, run, settings)
    _require_finite(validation_loss or 0, run, settings)
    run.add_point(validation_loss)
    if not settings.patience or not run.points_without_gain:
        run.kept_step = run.step
    wanted = (run.kept_step, *plan.snapshots)
    run.vectors = {step: kept for step, kept in (run.vectors | {run.step: vector}).items() if step in wanted}


def _require_finite(values: float | np.ndarray, run: Run, settings: Train) -> None:
    if not np.isfinite(values).all():
        raise UserError(
            f"the loss is not finite by step {run.step:,}: lower train.learning_rate from "
            f"{settings.learning_rate:g}, set train.gradient_clip, or scale the data with normalize.method"
        )
