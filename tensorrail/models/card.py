"""`model.json`: everything about a saved model but its weights."""

from typing import Literal

from tensorrail.data.storage.dataset import Meaning
from tensorrail.data.storage.folders import Record
from tensorrail.data.storage.windows import Plan
from tensorrail.settings.model import Model
from tensorrail.settings.train import Loss, Train


class Curves(Record):
    steps: list[int] = []
    train_loss: list[float] = []
    validation_loss: list[float] = []
    kept_step: int = 0
    # A small network's weights, flattened, at a few steps.
    snapshots: dict[int, list[list[float]]] = {}


class Card(Record):
    format: Literal[1] = 1
    meaning: Meaning
    plan: Plan
    model: Model
    train: Train
    loss: Loss
    libraries: dict[str, str]
    logs: str | None = None  # The run's TensorBoard folder.
    # For each interval level in percent, its half-width at each step ahead, in units of volatility.
    intervals: dict[int, list[float]] = {}
    curves: Curves = Curves()
