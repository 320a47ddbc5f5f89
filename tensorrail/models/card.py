"""`model.json`: everything about a saved model but its members' graphs and weights.

It holds plain values and no type of `settings`, so that retiring a setting breaks no model.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Scaling
from tensorrail.data.storage.folders import Record
from tensorrail.data.storage.windows import Windowing
from tensorrail.evaluation.decisions import Costs, Decision
from tensorrail.models.pretrained.weights import PublishedWeights

CARD, FORMAT = "model.json", 2


class Curves(Record):
    """A member's learning curve. Neither loss includes the penalties."""

    steps: list[int] = []
    train_loss: list[float] = []  # The mean over the batches since the point before, with dropout on.
    validation_loss: list[float] = []
    unit: str = "step"  # What `steps` count.
    metric: str | None = None  # What `validation_loss` is, where that is not the loss.
    kept_step: int = 0  # The one whose weights were kept.
    snapshots: dict[int, list[list[float]]] = {}  # A small network's weights, flattened, at a few steps.


class MemberCard(Record):
    kind: str
    weight: float = 1.0  # Its share of the blend.
    curves: Curves = Curves()
    validation: dict[str, float | None] = {}  # Its own scores, in a blend.
    pretrained: PublishedWeights | None = None  # Such weights are not in the model's folder.


class Bands(Record):
    """A regression's errors at each end of its intervals, for a few sizes of prediction."""

    predictions: list[float]
    errors: dict[str, list[float]]
    never_negative: bool


class Calibration(Record):
    """What the validation cases said about the blend's answers."""

    # For each interval level in percent, its half-width at each step ahead, in units of volatility.
    intervals: dict[int, list[float]] = {}
    # Where members give quantiles:
    stretches: dict[int, float] = {}  # The factor on each interval's width.
    skew: float = 1.0  # The factor on the gap from the median to the mean.
    counts: bool = False  # The target is a whole number.
    # Of a table or images:
    decision: Decision | None = None
    sharpness: float = 1.0  # The power that probabilities are raised to.
    bands: Bands | None = None


@dataclass(frozen=True, kw_only=True)
class Card:
    format: Literal[2] = 2
    schema: Schema
    scaling: Scaling
    windowing: Windowing
    members: dict[str, MemberCard]
    calibration: Calibration = field(default_factory=Calibration)
    loss: str
    costs: Costs | None = None
    # The rest is a record of how the model was made, which no answer depends on.
    settings: dict[str, Any]
    validation: dict[str, float | None] = field(default_factory=dict)  # Scores that are costly to repeat.
    libraries: dict[str, str]
    logs: str | None = None  # The run's TensorBoard folder.
