"""The cases and the losses of each task."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Meaning, Part
from tensorrail.data.storage.windows import Plan, Windows
from tensorrail.errors import UserError
from tensorrail.settings.train import Loss, Train
from tensorrail.settings.window import Window
from tensorrail.tasks.series.cases import list_origins


def list_rows(dataset: Dataset, window: Window) -> Windows:
    """Each row is a case."""
    if window != Window():
        raise UserError("window: only a series has windows; write `window: {}` for this dataset")
    train, validation, test = (np.flatnonzero(dataset.parts == part).astype(np.int32) for part in Part)
    return Windows(
        Plan(window=window), train, validation, test, np.arange(len(dataset.parts), dtype=np.int32)
    )


@dataclass(frozen=True)
class Listing:
    cases: Callable[[Dataset, Window], Windows]
    losses: Callable[[Meaning], list[Loss]]  # The first is the default.


def _class_losses(meaning: Meaning) -> list[Loss]:
    return (
        ["binary_cross_entropy", "softmax_cross_entropy"]
        if len(meaning.classes) == 2
        else ["softmax_cross_entropy"]
    )


LISTINGS = {
    "regression": Listing(list_rows, lambda _: ["squared", "absolute", "asymmetric"]),
    "classification": Listing(list_rows, _class_losses),
    "forecasting": Listing(list_origins, lambda _: ["absolute", "squared", "asymmetric"]),
}


def list_cases(dataset: Dataset, window: Window) -> Windows:
    return LISTINGS[dataset.meaning.task].cases(dataset, window)


def choose_loss(meaning: Meaning, settings: Train) -> Loss:
    losses = LISTINGS[meaning.task].losses(meaning)
    if settings.loss not in (None, *losses):
        raise UserError(
            f"train.loss: {settings.loss} does not suit this {meaning.task}; use {' or '.join(losses)}"
        )
    return settings.loss or losses[0]
