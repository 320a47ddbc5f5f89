"""Scalers, fitted on training rows alone."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part, Scaler
from tensorrail.errors import UserError


def fit_scaler(values: np.ndarray, method: str) -> Scaler:
    """One center and scale for each column of [rows, columns]. NaN is skipped."""
    center, scale = np.zeros(values.shape[1]), np.ones(values.shape[1])
    for position, column in enumerate(values.T):
        known = column[~np.isnan(column)]
        if method == "none" or not len(known):
            continue
        spread = np.ptp(known)
        center[position] = known.min() if method == "range" else known.mean()
        if spread > 0:
            scale[position] = spread if method == "range" else known.std()
    return Scaler(center=center.tolist(), scale=scale.tolist())


def training_targets(dataset: Dataset, method: str) -> np.ndarray:
    targets = dataset.targets[dataset.parts == Part.TRAIN]
    if method != "log":
        return targets
    if (dataset.targets <= 0).any():
        name, lowest = dataset.schema.target.name, np.nanmin(dataset.targets)
        raise UserError(f"normalize.method: log needs a positive target, but {name!r} falls to {lowest:g}")
    return np.log(targets)
