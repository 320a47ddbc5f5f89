"""Split a dataset, check it and fit its scalers."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part, Scaling
from tensorrail.data.summaries import fitted_schema
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.tasks.register import TaskStep


class Preparation(TaskStep, ABC):
    @abstractmethod
    def split(self, dataset: Dataset, split: Split) -> np.ndarray:
        """Each row's `Part`."""

    @abstractmethod
    def leaks(self, dataset: Dataset) -> dict[str, str]:
        """The columns that give the target away, each with the reason."""

    @abstractmethod
    def scaling(self, dataset: Dataset, method: str) -> Scaling:
        """Fitted on the training rows."""


def prepare(dataset: Dataset, split: Split, normalize: Normalize) -> Dataset:
    dataset = split_rows(dataset, split)
    for column, reason in find_leaks(dataset).items():
        if column not in normalize.trusted:
            raise UserError(
                f"column {column!r} gives the target away: {reason}. Leave it out of the source's features, "
                "or list it in normalize.trusted if it really is known at prediction time"
            )
    scaling = Preparation.of(dataset.schema.task)().scaling(dataset, normalize.method)
    return replace(dataset, schema=fitted_schema(dataset), scaling=scaling)


def split_rows(dataset: Dataset, split: Split) -> Dataset:
    parts = Preparation.of(dataset.schema.task)().split(dataset, split)
    for part in Part:
        if not (parts == part).any():
            raise UserError(
                f"split leaves no {part.name.lower()} rows out of {len(parts):,}; change it or add rows"
            )
    return replace(dataset, parts=parts.astype(np.int8))


def find_leaks(dataset: Dataset) -> dict[str, str]:
    if len(dataset.schema.inputs) < 2:  # The only input is meant to decide the target.
        return {}
    return Preparation.of(dataset.schema.task)().leaks(dataset)
