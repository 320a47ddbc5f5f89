"""What trees and the tabular network learn in place of the raw target, and the way back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.member import FitRequest
from tensorrail.tasks.tables.encoding import probabilities

SKEWED = 1.0


@dataclass(frozen=True)
class Target:
    """A member's outputs are added to `start` [outputs].

    An amount with a long tail, such as a price, is learned through its logarithm by Tweedie's loss. Its
    effects then multiply, no large row decides alone, and yet the answer is the mean.
    """

    loss: str
    start: np.ndarray
    center: float = 0.0
    scale: float = 1.0
    logarithm: bool = False  # By `normalize.method`.

    @classmethod
    def of(cls, request: FitRequest) -> Self:
        values, logarithm = request.dataset.targets[request.train], request.dataset.scaling.logarithm
        if classes := len(request.dataset.schema.classes):
            logs = np.log(np.bincount(values.astype(int), minlength=classes) + 0.5)
            binary = request.loss == "binary_cross_entropy"
            return cls(request.loss, np.diff(logs) if binary else logs - logs.mean())
        values = np.log(values) if logarithm else values
        mean, spread = values.mean(), values.std() or 1.0
        skewed = values.min() >= 0 and (((values - mean) / spread) ** 3).mean() > SKEWED
        # Far from 0, as a year or a temperature in kelvins is, the logarithm would change nothing.
        if request.loss == "squared" and skewed and spread > mean / 4 and not logarithm:
            return cls("tweedie", np.zeros(1), scale=mean)
        return cls(request.loss, np.zeros(1), mean, spread, logarithm)

    @property
    def is_class(self) -> bool:
        return self.loss.endswith("cross_entropy")

    def learned(self, targets: np.ndarray) -> np.ndarray:
        """[rows] class codes, or numbers of about the size 1."""
        if self.is_class:
            return targets.astype(np.int32)
        return (((np.log(targets) if self.logarithm else targets) - self.center) / self.scale).astype(
            np.float32
        )

    def means(self, targets: np.ndarray) -> np.ndarray:
        """[rows, columns] whose mean over some rows is the answer for them: of two classes, one column."""
        if not self.is_class:
            return self.learned(targets)[:, None]
        classes = np.arange(len(self.start)) if len(self.start) > 2 else 1
        return (targets[:, None] == classes).astype(np.float32)

    def answer(self, outputs: tf.Tensor | np.ndarray) -> tf.Tensor:
        """From [rows, outputs], without `start`."""
        outputs = tf.cast(outputs, tf.float64) + self.start
        if self.is_class:
            return probabilities(outputs)
        return self.answer_of_means(tf.exp(outputs) if self.loss == "tweedie" else outputs)

    def answer_of_means(self, means: tf.Tensor) -> tf.Tensor:
        if self.is_class:
            return tf.concat([1 - means, means], axis=1) if means.shape[1] == 1 else means
        values = means[:, 0] * self.scale + self.center
        return tf.exp(values) if self.logarithm else values
