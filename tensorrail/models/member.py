"""What a member is given to learn from, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.card import Curves
from tensorrail.models.graph import Answer
from tensorrail.settings.train import Train
from tensorrail.tasks.encoding import Encoding, TensorFunction


@dataclass(frozen=True)
class FitRequest:
    """A refit has every case to train on, none to validate on, and the curves of the `earlier` fit.

    Attributes:
        train, validation: Cases, as row numbers of the dataset.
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


@dataclass(frozen=True)
class Fitted:
    """`answer(raw, weights)` uses TensorFlow operations alone. It is traced once, and saved as a graph."""

    answer: Answer
    weights: Sequence[np.ndarray] = ()
    curves: Curves = field(default_factory=Curves)
