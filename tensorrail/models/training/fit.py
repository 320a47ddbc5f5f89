"""Training a network."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.models.card import Curves
from tensorrail.models.networks.cases import Cases
from tensorrail.models.networks.network import Network
from tensorrail.models.training.batches import BatchSchedule
from tensorrail.models.training.board import open_board
from tensorrail.models.training.checkpoints import Checkpoints
from tensorrail.models.training.feeding import Call, calls
from tensorrail.models.training.flat import as_arrays, flatten, unflatten
from tensorrail.models.training.losses import Loss
from tensorrail.models.training.monitor import Monitor
from tensorrail.models.training.optimizers import first_state
from tensorrail.models.training.progress import show_progress
from tensorrail.models.training.state import TrainingState
from tensorrail.models.training.steps import Steps, compiled_steps
from tensorrail.settings.train import Train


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
    error: Callable[[list[tf.Tensor]], float] | None = None,
    is_losing: Callable[[float], bool] | None = None,
) -> Curves:
    """Train `network`, and leave it with the last weights, their moving average or the best, as set.

    Args:
        checkpoints: A folder for this data, settings and code alone. The caller removes it.
        logs: A folder for this run's TensorBoard events.
        title: Labels the progress. None shows none.
        stop_at: End at this step, with the schedule of the whole run.
        error: Of the weights and then the buffers. Early stopping watches it in place of the loss.
        is_losing: Asked after `error`, with the share of the run that is done. True ends the run.
    """
    schedule = BatchSchedule(settings, network, train.count, validation.count if validation else 0, stop_at)
    steps = compiled_steps(network, settings, loss, schedule.batch_size)
    monitor = Monitor(steps, schedule, train, validation)
    saved = Checkpoints(checkpoints)
    weights = flatten([variable.value for variable in network.trainable_variables])
    buffers = tuple(tf.convert_to_tensor(variable.value) for variable in network.non_trainable_variables)
    run = saved.resume(
        TrainingState(
            first_state(weights, settings),
            buffers,
            kept_buffers=[buffer.numpy() for buffer in buffers],
            vectors={0: weights.numpy()},
        )
    )
    with (
        open_board(logs, run.step) as board,
        show_progress(title, run, schedule.points[-1]) as show,
        closing(calls(schedule, train, run.step)) as coming,
    ):
        if board and not run.step:
            monitor.log_start(run, board)
        patience = settings.patience or math.inf
        while run.step < schedule.points[-1] and run.points_without_gain < patience and not run.given_up:
            steps = _advance(run, steps, next(coming), settings)
            if run.step in schedule.points:
                watched = error([*unflatten(network, run.state.scored), *run.buffers]) if error else None
                _add_point(run, monitor.validation_loss(run), watched, schedule, settings)
                run.given_up = bool(is_losing and is_losing(run.step / schedule.steps))
                if board:
                    monitor.log_point(run, board)
            show()
            saved.save_if_due(run)
    kept = [*as_arrays(network, run.vectors[run.kept_step]), *run.kept_buffers]
    for variable, array in zip(
        [*network.trainable_variables, *network.non_trainable_variables], kept, strict=True
    ):
        variable.assign(array)
    return _curves(run, network, with_snapshots=bool(schedule.snapshots))


def _curves(run: TrainingState, network: Network, with_snapshots: bool) -> Curves:
    shown = [step for step in run.vectors if step <= run.kept_step and with_snapshots]
    return Curves(
        steps=run.points,
        train_loss=run.train_loss,
        validation_loss=run.validation_loss,
        kept_step=run.kept_step,
        snapshots={
            step: [each.ravel().tolist() for each in as_arrays(network, run.vectors[step])] for step in shown
        },
    )


def _advance(run: TrainingState, steps: Steps, call: Call, settings: Train) -> Steps:
    """Do the call's steps. Returns the compiled steps to go on with."""
    try:
        seed = tf.constant(settings.seed, tf.uint32)
        run.state, run.buffers, loss_sum = steps.run(run.state, run.buffers, *call, seed)
    except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError):
        if not steps.xla:
            raise
        # XLA lacks some operations that the user's code may have, such as the rotation of an image.
        return _advance(run, replace(steps, xla=False), call, settings)
    run.step += int(call.steps)
    run.loss_sum += float(loss_sum)
    _require_finite(run.loss_sum, run, settings)
    return steps


def _add_point(
    run: TrainingState,
    validation_loss: float | None,
    error: float | None,
    schedule: BatchSchedule,
    settings: Train,
) -> None:
    """Extend the curve, and keep these weights unless early stopping has seen better."""
    vector = run.state.scored.numpy()
    _require_finite(vector, run, settings)
    _require_finite(validation_loss or 0, run, settings)
    run.add_point(validation_loss, error)
    if not settings.patience or not run.points_without_gain:
        run.kept_step, run.kept_buffers = run.step, [buffer.numpy() for buffer in run.buffers]
    wanted = (run.kept_step, *schedule.snapshots)
    run.vectors = {step: kept for step, kept in (run.vectors | {run.step: vector}).items() if step in wanted}


def _require_finite(values: float | np.ndarray, run: TrainingState, settings: Train) -> None:
    if not np.isfinite(values).all():
        raise UserError(
            f"the loss is not finite by step {run.step:,}: lower train.learning_rate from "
            f"{settings.learning_rate:g}, set train.gradient_clip, or scale the data with normalize.method"
        )
