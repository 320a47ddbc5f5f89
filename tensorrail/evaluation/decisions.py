"""How probabilities become classes, and what a mistake costs."""

from typing import Any

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.folders import Record
from tensorrail.errors import UserError
from tensorrail.settings.section import suggest


class Costs(Record):
    """For each unit too low or too high; of two classes, for a false negative and a false positive."""

    too_low: float
    too_high: float


class Decision(Record):
    """Of two classes, the `positive` one is the answer where its probability is above the threshold."""

    positive: int
    threshold: float = 0.5


def decide(probabilities: np.ndarray, decision: Decision | None, xp: Any = np) -> np.ndarray:
    """Class codes [cases], from probabilities [cases, classes]. `xp` is NumPy, or TensorFlow's version."""
    if decision is None:
        return xp.argmax(probabilities, axis=1)
    found = probabilities[:, decision.positive] > decision.threshold
    return xp.where(found, decision.positive, 1 - decision.positive)


def class_shares(schema: Schema) -> np.ndarray:
    """In the training rows. A model of format 1 did not keep them."""
    summary = schema.target.summary
    return np.array(summary.shares) if summary else np.full(len(schema.classes), 1 / len(schema.classes))


def positive_class(schema: Schema, name: str | None) -> int:
    """The class named, or else the rarer. Of two about as common it is the second, as 1 or yes is."""
    if name is None:
        return int(class_shares(schema)[0] >= 0.4)
    spellings = [label.casefold() for label in schema.classes]
    if name.casefold() not in spellings:
        raise UserError(f"evaluate.positive: no class is named {name!r}; {suggest(name, schema.classes)}")
    return schema.classes.index(name) if name in schema.classes else spellings.index(name.casefold())
