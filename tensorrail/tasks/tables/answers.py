"""The columns of a table of answers, in a report and from `predict`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tensorrail.evaluation.decisions import decide
from tensorrail.models.card import Card

Columns = Mapping[str, np.ndarray]


def class_columns(card: Card, probabilities: np.ndarray) -> Columns:
    classes = card.schema.classes
    chances = {f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)}
    return {"prediction": np.array(classes)[decide(probabilities, card.calibration.decision)], **chances}


def keyed(keys: Columns, answers: Columns) -> pd.DataFrame:
    return pd.DataFrame(keyed_columns(keys, answers))


def keyed_columns(keys: Columns, answers: Columns) -> Columns:
    """The columns that say which case is which, then the answers. A key never takes an answer's name."""
    return {name + "_" * (name in answers): key for name, key in keys.items()} | dict(answers)
