"""Looking at a run from outside: its validation loss, and what TensorBoard shows."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tensorrail.models.backend import THREADS, tf
from tensorrail.models.networks.cases import Batch, Cases
from tensorrail.models.training.board import Board
from tensorrail.models.training.flat import as_arrays
from tensorrail.models.training.plan import Plan
from tensorrail.models.training.run import Run
from tensorrail.models.training.steps import SHOWN_CASES, Steps

HISTOGRAM_POINTS = 10


@dataclass(frozen=True)
class Monitor:
    steps: Steps
    plan: Plan
    train: Cases
    validation: Cases | None

    def validation_loss(self, vector: tf.Tensor) -> float | None:
        validation, batches, score = self.validation, self.plan.validation_batches, self._score
        if validation is None or not batches:
            return None

        def total(indices: np.ndarray) -> float:
            loss, _ = score(vector, validation.batch(tf.constant(indices)))
            return len(indices) * float(loss)

        with ThreadPoolExecutor(THREADS) as pool:
            return sum(pool.map(total, batches)) / sum(map(len, batches))

    def log_start(self, run: Run, board: Board) -> None:
        board.graph(self._score.graph)
        self._log_histograms(run, board)

    def log_point(self, run: Run, board: Board) -> None:
        scalars = {"loss/train": run.train_loss[-1], "learning_rate": self.plan.rates(run.step - 1)[0]}
        if run.validation_loss:
            scalars["loss/validation"] = run.validation_loss[-1]
        board.scalars(run.step, scalars)
        if run.step in self.plan.points[:: -math.ceil(len(self.plan.points) / HISTOGRAM_POINTS)]:
            self._log_histograms(run, board)

    def _log_histograms(self, run: Run, board: Board) -> None:
        network = self.steps.network
        _, outputs = self._score(run.state.scored, self._shown_cases)
        weights = iter(as_arrays(network, run.state.scored))
        arrays: dict[str, np.ndarray] = {}
        for layer, output in zip(network.stack, outputs, strict=True):
            arrays |= {f"{layer.name}/{weight.name}": next(weights) for weight in layer.weights}
            arrays[f"{layer.name}/outputs"] = output.numpy()
        board.histograms(run.step, arrays)

    @cached_property
    def _shown_cases(self) -> Batch:
        return self.train.batch(tf.constant(self.plan.indices(0)[:SHOWN_CASES]))

    @cached_property
    def _score(self) -> tf.types.experimental.ConcreteFunction:
        """One trace for batches of every size."""
        specs = tuple(
            None if part is None else tf.TensorSpec([None, *part.shape[1:]], part.dtype)
            for part in self._shown_cases
        )
        return self.steps.score.get_concrete_function(
            tf.TensorSpec([self.steps.network.count_params()]), specs
        )
