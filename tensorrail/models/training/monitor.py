"""Looking at a run from outside: its validation loss, and what TensorBoard shows."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tensorrail.models.backend import THREADS, tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.models.training.batches import BatchSchedule
from tensorrail.models.training.board import Board
from tensorrail.models.training.flat import as_arrays
from tensorrail.models.training.state import TrainingState
from tensorrail.models.training.steps import SHOWN_CASES, Steps

HISTOGRAM_POINTS = 10


@dataclass(frozen=True)
class Monitor:
    steps: Steps
    schedule: BatchSchedule
    train: Cases
    validation: Cases | None

    def validation_loss(self, run: TrainingState) -> float | None:
        validation, batches, score = self.validation, self.schedule.validation_batches, self._score
        if validation is None or not batches:
            return None

        def total(indices: np.ndarray) -> float:
            loss, _ = score(run.state.scored, run.buffers, validation.batch(tf.constant(indices)))
            return len(indices) * float(loss)

        with ThreadPoolExecutor(THREADS) as pool:
            return sum(pool.map(total, batches)) / sum(map(len, batches))

    def log_start(self, run: TrainingState, board: Board) -> None:
        board.graph(self._score.graph)
        self._log_histograms(run, board)

    def log_point(self, run: TrainingState, board: Board) -> None:
        scalars = {"loss/train": run.train_loss[-1], "learning_rate": self.schedule.rates(run.step - 1)[0]}
        if run.validation_loss:
            scalars["loss/validation"] = run.validation_loss[-1]
        board.scalars(run.step, scalars)
        if run.step in self.schedule.points[:: -math.ceil(len(self.schedule.points) / HISTOGRAM_POINTS)]:
            self._log_histograms(run, board)

    def _log_histograms(self, run: TrainingState, board: Board) -> None:
        network = self.steps.network
        _, outputs = self._score(run.state.scored, run.buffers, self._shown_cases)
        weights = zip(network.trainable_variables, as_arrays(network, run.state.scored), strict=True)
        arrays = {variable.path: array for variable, array in weights}
        board.histograms(
            run.step, arrays | {f"{name}/outputs": each.numpy() for name, each in outputs.items()}
        )

    @cached_property
    def _shown_cases(self) -> Batch:
        return self.train.batch(tf.constant(self.schedule.indices(0)[:SHOWN_CASES]))

    @cached_property
    def _score(self) -> tf.types.experimental.ConcreteFunction:
        """One trace for batches of every size."""
        specs = tuple(
            None if part is None else tf.TensorSpec([None, *part.shape[1:]], part.dtype)
            for part in self._shown_cases
        )
        network = self.steps.network
        vector = tf.TensorSpec([sum(math.prod(weight.shape) for weight in network.trainable_variables)])
        buffers = tuple(tf.TensorSpec(each.shape, each.dtype) for each in network.non_trainable_variables)
        return self.steps.score.get_concrete_function(vector, buffers, specs)
