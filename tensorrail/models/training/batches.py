"""What happens at each step of a run. It follows from the settings and the sizes, never from the clock."""

import math
from functools import lru_cache

import numpy as np

from tensorrail.models.networks.network import Network
from tensorrail.models.training.schedules import learning_rates
from tensorrail.settings.train import Train

# One call to TensorFlow handles at most this many input values and multiplications. That bounds its memory,
# and the wait for progress, a checkpoint or Ctrl-C.
CALL_VALUES, CALL_WORK = 2**22, 2e10

MOST_POINTS = 50
# The fewest points on the curve, and validation cases at each. Early stopping decides on them, so has more.
LEAST_VALIDATION, LEAST_WITH_PATIENCE = (10, 500), (20, 1000)
# Validation may score this share of the cases trained on, and this many multiplications' worth besides.
VALIDATION_SHARE, FREE_WORK = 0.06, 2e8

# Snapshots are for drawing a small network's fit, which changes most at first.
SNAPSHOT_WEIGHTS, SNAPSHOT_SHARES = 2000, (0.02, 0.1, 0.3)


class BatchSchedule:
    """The batches of a run, and the points at which its learning curve is measured.

    Attributes:
        steps: The length of the schedule.
        points: The steps after which the curve is measured. The run ends at the last, unless it stops early.
        snapshots: The steps whose weights are kept for a plot, besides the last.
        steps_per_call: How many steps run without coming back to Python.
        validation_batches: The validation cases scored at every point: all, when the run can afford them.
    """

    def __init__(
        self, settings: Train, network: Network, train_count: int, validation_count: int, stop_at: int | None
    ) -> None:
        self._settings = settings
        self._count = train_count
        self.batch_size = min(settings.batch_size, train_count)
        self.steps = settings.steps or math.ceil((settings.epochs or 0) * train_count / self.batch_size)

        # A case of even the smallest network costs as much as a thousand multiplications.
        budget = int(VALIDATION_SHARE * self.steps * self.batch_size + FREE_WORK / (network.work + 1000))
        fewest_points, fewest_cases = LEAST_WITH_PATIENCE if settings.patience else LEAST_VALIDATION
        point_count = min(max(budget // max(validation_count, 1), fewest_points), MOST_POINTS)
        interval = math.ceil(self.steps / point_count)
        last = min(stop_at or self.steps, self.steps)
        self.points = [*range(interval, last, interval), last]
        early = [self.points[math.ceil(share * len(self.points)) - 1] for share in SNAPSHOT_SHARES]
        is_small = network.count_params() < SNAPSHOT_WEIGHTS and not network.non_trainable_variables
        self.snapshots = [0, *early] if is_small else []

        cases_per_call = min(CALL_VALUES / math.prod(network.case_shape), CALL_WORK / network.work)
        calls = math.ceil(interval * self.batch_size / cases_per_call)
        self.steps_per_call = math.ceil(interval / calls)

        size = min(validation_count, max(budget // point_count, fewest_cases))
        sample = np.sort(_order(0, 0, validation_count)[:size])
        # Scoring holds every layer's outputs at once, so its batches are smaller.
        self.validation_batches = (
            np.array_split(sample, min(size, math.ceil(16 * size / cases_per_call))) if size else []
        )

    def rates(self, first_step: int) -> np.ndarray:
        """The learning rates of the call that starts at this step."""
        return learning_rates(first_step + np.arange(self.steps_per_call), self.steps, self._settings)

    def indices(self, first_step: int) -> np.ndarray:
        """The cases of the call that starts at this step. Epochs run together, so no batch is short."""
        if self.batch_size == self._count:
            return np.tile(np.arange(self._count, dtype=np.int32), self.steps_per_call)
        start, stop = first_step * self.batch_size, (first_step + self.steps_per_call) * self.batch_size
        parts = []
        for epoch in range(start // self._count, math.ceil(stop / self._count)):
            offset = epoch * self._count
            parts.append(
                _order(self._settings.seed, epoch, self._count)[max(start - offset, 0) : stop - offset]
            )
        return np.concatenate(parts)


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count).astype(np.int32)
