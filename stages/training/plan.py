"""What happens at each step of a run. It follows from the settings and the data's size, never from the clock."""

import math
from functools import lru_cache

import numpy as np

from stages.settings.train import Train

FEWEST_POINTS, MOST_POINTS = 10, 50
# Scoring a case costs a third of training on it, so this keeps validation near 5% of the run.
VALIDATION_SHARE = 0.15


class Plan:
    """The batches of a run, and the points at which its learning curve is measured.

    Attributes:
        steps: The length of the schedule.
        last_step: Where the run ends, unless it stops early.
        interval: The steps from one point to the next.
        validation_sample: The validation cases scored at every point: all, when the run can afford them.
    """

    def __init__(self, settings: Train, train_count: int, validation_count: int, stop_at: int | None) -> None:
        self._seed = settings.seed
        self._count = train_count
        self.batch_size = min(settings.batch_size, train_count)
        self.steps = settings.steps or math.ceil((settings.epochs or 0) * train_count / self.batch_size)
        self.last_step = self.steps if stop_at is None else min(stop_at, self.steps)

        budget = int(VALIDATION_SHARE * self.steps * self.batch_size)
        # Early stopping decides on these losses, so it gets a larger sample whatever the cost.
        fewest_cases = 2000 if settings.patience else 500
        affordable = budget // max(validation_count, 1)
        points = min(max(affordable, FEWEST_POINTS), MOST_POINTS)
        self.interval = math.ceil(self.steps / points)
        size = min(validation_count, max(budget // points, fewest_cases))
        self.validation_sample = np.sort(
            np.random.default_rng(0).choice(validation_count, size, replace=False)
        ).astype(np.int32)

    def indices(self, first_step: int, steps: int) -> np.ndarray:
        """The cases of these steps, [steps × batch_size]. Epochs run on into each other, so no batch is short."""
        start, stop = first_step * self.batch_size, (first_step + steps) * self.batch_size
        if self.batch_size == self._count:
            return np.tile(np.arange(self._count, dtype=np.int32), steps)
        epochs = range(start // self._count, math.ceil(stop / self._count))
        return np.concatenate(
            [
                _order(self._seed, epoch, self._count)[
                    max(start - epoch * self._count, 0) : stop - epoch * self._count
                ]
                for epoch in epochs
            ]
        )


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count).astype(np.int32)
