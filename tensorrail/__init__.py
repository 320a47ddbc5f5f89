"""Versioned, honestly scored TensorFlow models. `load` and `predict` are for notebooks and services."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from tensorrail.models.predictor import Predictor


def load(name: str, rev: str | None = None, latest: bool = False) -> "Predictor":
    """An experiment's model, from the workspace above the current folder or from one of its commits.

    It is the model in use. Where there is none, or with `latest`, it is the latest build.
    """
    from tensorrail.production.loading import load

    return load(name, rev, latest)


def predict(
    name: str,
    data: "str | Path | pd.DataFrame",
    rev: str | None = None,
    steps: int | None = None,
    latest: bool = False,
    **options: Any,
) -> "pd.DataFrame":
    """As `tensorrail predict`: `load(name, rev, latest).predict(data, steps, **options)`."""
    return load(name, rev, latest).predict(data, steps, **options)
