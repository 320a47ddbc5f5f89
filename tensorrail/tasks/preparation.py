"""Split a dataset, check it and fit its scalers, as its task requires."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tensorrail.data import leaks, scaling, splits
from tensorrail.data.storage.dataset import Dataset, Part, Scaling
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Normalize, Split


@dataclass(frozen=True)
class Preparation:
    split: Callable[[Dataset, Split], np.ndarray]
    find_leaks: Callable[[Dataset], dict[str, str]]
    fit_scaling: Callable[[Dataset, str], Scaling]


PREPARATIONS = {
    "regression": Preparation(splits.at_random, leaks.of_a_number, scaling.for_regression),
    "classification": Preparation(splits.by_class, leaks.of_a_class, scaling.for_classification),
    "forecasting": Preparation(splits.by_time, leaks.of_the_future, scaling.for_forecasting),
}


def prepare(dataset: Dataset, split: Split, normalize: Normalize) -> Dataset:
    dataset = split_rows(dataset, split)
    for column, reason in find_leaks(dataset).items():
        if column not in normalize.trusted:
            raise UserError(
                f"column {column!r} gives the target away: {reason}. Leave it out of the source's features, "
                "or list it in normalize.trusted if it really is known at prediction time"
            )
    dataset = scaling.learn_categories(dataset)
    fitted = PREPARATIONS[dataset.meaning.task].fit_scaling(dataset, normalize.method)
    return replace(dataset, meaning=dataset.meaning.model_copy(update={"scaling": fitted}))


def split_rows(dataset: Dataset, split: Split) -> Dataset:
    parts = PREPARATIONS[dataset.meaning.task].split(dataset, split)
    for part in Part:
        if not (parts == part).any():
            raise UserError(
                f"split leaves no {part.name.lower()} rows out of {len(parts):,}; change it or add rows"
            )
    return replace(dataset, parts=parts.astype(np.int8))


def find_leaks(dataset: Dataset) -> dict[str, str]:
    """The columns of a split dataset that give its target away, each with the reason."""
    if len(dataset.meaning.columns) < 2:  # The only input is meant to decide the target.
        return {}
    return PREPARATIONS[dataset.meaning.task].find_leaks(dataset)
