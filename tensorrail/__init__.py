"""Versioned, honestly scored TensorFlow models. `load` and `predict` are for notebooks and services."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from tensorrail.models.predictor import Predictor


def load(name: str, rev: str | None = None) -> "Predictor":
    """An experiment's model, from the workspace above the current folder or from one of its commits."""
    from tensorrail.production.loading import load

    return load(name, rev)


def predict(
    name: str,
    data: "str | Path | pd.DataFrame",
    rev: str | None = None,
    steps: int | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """As `tensorrail predict`: `load(name, rev).predict(data, steps, **options)`."""
    return load(name, rev).predict(data, steps, **options)
