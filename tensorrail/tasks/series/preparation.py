"""How a series is split, checked and scaled."""

import numpy as np

from tensorrail.data import splits
from tensorrail.data.leaks import series as leaks
from tensorrail.data.scaling import fit_scaler, training_targets
from tensorrail.data.storage.dataset import Dataset, Part, Scaling
from tensorrail.settings.dataset import Split
from tensorrail.tasks.preparation import Preparation


class ForecastingPreparation(Preparation):
    def split(self, dataset: Dataset, split: Split) -> np.ndarray:
        return splits.by_time(dataset, split)

    def leaks(self, dataset: Dataset) -> dict[str, str]:
        return leaks.in_past_columns(dataset) | leaks.in_known_columns(dataset)

    def scaling(self, dataset: Dataset, method: str) -> Scaling:
        changes = np.abs(np.diff(training_targets(dataset, method)))
        groups = dataset.timeline()[2][dataset.parts == Part.TRAIN]
        known = (groups[1:] == groups[:-1]) & ~np.isnan(changes)
        usual = np.bincount(groups[1:][known], changes[known]) / np.maximum(np.bincount(groups[1:][known]), 1)
        values = dataset.values[dataset.parts == Part.TRAIN]
        past = range(1, 1 + len(dataset.schema.names_of("past")))
        return Scaling(
            inputs=fit_scaler(values, method),
            logarithm=method == "log",
            tracking=[at for at in past if _tracks(values[:, at], values[:, 0])],
            never_negative=not (values[:, 0] < 0).any(),
            usual_change=np.median(usual[usual > 0]) if usual.any() else 0.0,
        )


def _tracks(column: np.ndarray, target: np.ndarray) -> bool:
    """Whether a column, such as a day's open or low, is best seen as its gap to the target."""
    gaps, moves = np.abs(column - target), np.abs(np.diff(target))
    if np.isnan(gaps).all() or np.isnan(moves).all():
        return False
    return bool(np.nanmedian(gaps) < min(5 * np.nanmean(moves), 0.25 * np.nanstd(target)))
