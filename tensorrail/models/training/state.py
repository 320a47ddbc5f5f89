"""A run in progress: all that a checkpoint must hold."""

from dataclasses import dataclass, field

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.training.optimizers import OptimizerState


@dataclass
class TrainingState:
    """The order of cases and the dropout masks follow from `step`; any other random state is a buffer.

    Attributes:
        step: How many steps are done.
        loss_sum: The sum of the batches' losses since the last point of the curve.
        points: The steps at which `train_loss` and `validation_loss` were measured.
        validation_error: What early stopping watches: the validation loss, or the user's metric.
        kept_step: The point whose weights the network would be left with, were the run to end now.
        vectors: The weights at `kept_step`, and at the steps of the snapshots.
    """

    state: OptimizerState
    buffers: tuple[tf.Tensor, ...]
    step: int = 0
    loss_sum: float = 0.0
    points: list[int] = field(default_factory=list)
    train_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_error: list[float] = field(default_factory=list)
    kept_step: int = 0
    given_up: bool = False
    kept_buffers: list[np.ndarray] = field(default_factory=list)
    vectors: dict[int, np.ndarray] = field(default_factory=dict)

    def add_point(self, validation_loss: float | None, error: float | None) -> None:
        self.train_loss.append(self.loss_sum / (self.step - max(self.points, default=0)))
        self.points.append(self.step)
        self.loss_sum = 0.0
        if validation_loss is not None:
            self.validation_loss.append(validation_loss)
            self.validation_error.append(validation_loss if error is None else error)

    @property
    def points_without_gain(self) -> int:
        """How many validations have followed the best one."""
        errors = self.validation_error
        return len(errors) - 1 - errors.index(min(errors)) if errors else 0
