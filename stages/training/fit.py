"""Training a network."""

from pathlib import Path

import numpy as np

from stages.errors import UserError
from stages.networks.backend import tf
from stages.networks.cases import Cases
from stages.networks.network import Network
from stages.settings.train import Loss, Train
from stages.training.flat import as_arrays
from stages.training.history import History
from stages.training.plan import Plan
from stages.training.schedules import learning_rates
from stages.training.steps import Steps, first_state

__all__ = ["History", "fit"]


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
    plan = Plan(settings, train.count, validation.count if validation else 0, stop_at)
    steps, state = Steps(network, settings, loss), first_state(network, settings)
    chunk = min(plan.interval, max(1, 2**22 // (plan.batch_size * int(np.prod(network.shapes[0])))))
    points, train_loss, validation_loss, vectors = [], [], [], {0: state.scored}
    step, kept, best = 0, 0, state.scored
    while step < plan.last_step:
        start, stop, total = step, min(step + plan.interval, plan.last_step), 0.0
        while step < stop:
            count = min(chunk, stop - step)
            rates = learning_rates(np.arange(step, step + chunk), plan.steps, settings).astype(np.float32)
            batches = train.batch(tf.constant(plan.indices(step, chunk)))
            state, value = steps.run(
                state,
                batches,
                rates,
                tf.constant(step),
                tf.constant(count),
                tf.constant(settings.seed, tf.uint32),
            )
            step, total = step + count, total + float(value)
        if not np.isfinite(total):
            raise UserError(f"the loss is not finite by step {step}: lower train.learning_rate")
        points.append(step)
        train_loss.append(total / (stop - start))
        if validation:
            validation_loss.append(
                float(steps.score(state.scored, validation.batch(tf.constant(plan.validation_sample)))[0])
            )
        if not (validation and settings.patience) or np.argmin(validation_loss) == len(points) - 1:
            kept, best = step, state.scored
        elif len(points) - 1 - np.argmin(validation_loss) >= settings.patience:
            break
        if len(points) in (1, 3, 9):
            vectors[step] = state.scored
    network.set_weights(as_arrays(network, best))
    vectors[kept] = best
    snapshots = {
        at: as_arrays(network, vector) for at, vector in vectors.items() if at <= kept and len(vector) < 2000
    }
    return History(points, train_loss, validation_loss, kept, snapshots)
