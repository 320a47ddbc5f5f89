"""What a member is given to learn from, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.card import Curves
from tensorrail.models.graph import Answer
from tensorrail.settings.train import Train
from tensorrail.tasks.encoding import Encoding, TensorFunction


@dataclass(frozen=True)
class Judge:
    """Scores a member's answers for the held-out rows, alone or beside the blend of those before it."""

    metric: str
    error: Callable[[np.ndarray], float]
    find_rival: Callable[[], np.ndarray | None]

    @cached_property
    def _rival(self) -> np.ndarray | None:
        return self.find_rival()

    def blended_error(self, answers: np.ndarray) -> float:
        """Of its mean with that blend, which can go on falling after the member's own error rises."""
        return self.error(answers if self._rival is None else (answers + self._rival) / 2)

    def is_losing(self, answers: np.ndarray) -> bool:
        """Whether even a tenth of it makes the blend worse."""
        rival = self._rival
        return rival is not None and self.error(0.9 * rival + 0.1 * answers) > self.error(rival)


@dataclass(frozen=True)
class FitRequest:
    """A refit has every case to train on, none to validate on, and the curves of the `earlier` fit.

    Attributes:
        train, validation: Cases, as row numbers of the dataset.
        folds: In place of `validation`, each training case's fold.
        judge: For a table or images, where any rows are held out.
        shared: What the members of a blend work out once for these cases.
        validation_error: Of any function from raw cases to answers, where the user chose a metric.
        checkpoints: A folder for this member, data, settings and code alone. The caller removes it.
        logs: A folder for TensorBoard's events.
        title: Labels the progress. None shows none.
    """

    dataset: Dataset
    encoding: Encoding
    settings: Train
    loss: str
    train: np.ndarray
    validation: np.ndarray | None
    validation_error: Callable[[TensorFunction], float] | None = None
    earlier: Curves | None = None
    checkpoints: Path | None = None
    logs: Path | None = None
    title: str | None = None
    folds: np.ndarray | None = None
    judge: Judge | None = None
    shared: dict[str, Any] = field(default_factory=dict)

    @property
    def stop_at(self) -> int | None:
        """With nothing left to validate on, a refit stops where validation stopped the scored network."""
        return self.earlier.kept_step if self.earlier and self.settings.patience else None

    def named(self, name: str) -> Self:
        """With folders and a title of its own."""
        return replace(
            self,
            checkpoints=self.checkpoints and self.checkpoints / name,
            logs=self.logs and self.logs / name,
            title=self.title and f"{self.title} ({name})",
        )

    def for_refit(self, cases: np.ndarray, earlier: Curves, name: str = "refit") -> Self:
        unvalidated = replace(
            self.named(name), validation=None, validation_error=None, folds=None, judge=None
        )
        return replace(unvalidated, train=cases, earlier=earlier, logs=None, shared={})


@dataclass(frozen=True)
class Fitted:
    """`answer(raw, weights)` uses TensorFlow operations alone. It is traced once, and saved as a graph."""

    answer: Answer
    weights: Sequence[np.ndarray] = ()
    curves: Curves = field(default_factory=Curves)
    held_out: np.ndarray | None = None  # With folds, each training case's answer from those that left it out.
