"""Scalers and vocabularies, fitted on training rows alone."""

from dataclasses import replace

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part, Scaler, Scaling
from tensorrail.errors import UserError

MAX_CATEGORIES = 256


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


def for_classification(dataset: Dataset, method: str) -> Scaling:
    if method == "log":
        raise UserError("normalize.method: log is for a numeric target, not for classes")
    return _for_inputs(dataset, method)


def for_regression(dataset: Dataset, method: str) -> Scaling:
    target = fit_scaler(_training_targets(dataset, method)[:, None], method)
    return _for_inputs(dataset, method).model_copy(update={"target": target, "logarithm": method == "log"})


def for_forecasting(dataset: Dataset, method: str) -> Scaling:
    """Also finds the columns, such as a day's open and low, that are best seen as their gap to the target."""
    changes = np.abs(np.diff(_training_targets(dataset, method)))
    groups = dataset.timeline()[2][dataset.parts == Part.TRAIN]
    known = (groups[1:] == groups[:-1]) & ~np.isnan(changes)
    usual = np.bincount(groups[1:][known], changes[known]) / np.maximum(np.bincount(groups[1:][known]), 1)
    values = dataset.values[dataset.parts == Part.TRAIN]
    target, tracking = values[:, 0], []
    for position in range(1, values.shape[1]):
        gaps, moves = np.abs(values[:, position] - target), np.abs(np.diff(target))
        if np.isnan(gaps).all() or np.isnan(moves).all():
            continue
        if np.nanmedian(gaps) < min(5 * np.nanmean(moves), 0.25 * np.nanstd(target)):
            tracking.append(position)
    return Scaling(
        inputs=fit_scaler(values, method),
        logarithm=method == "log",
        tracking=tracking,
        never_negative=not (target < 0).any(),
        usual_change=np.median(usual[usual > 0]) if usual.any() else 0.0,
    )


def learn_categories(dataset: Dataset) -> Dataset:
    """Keep each text column's commonest training values. Any other becomes −1, as at prediction."""
    meaning = dataset.meaning
    if not meaning.categories:
        return dataset
    values, categories = dataset.values.copy(), {}
    for name, labels in meaning.categories.items():
        column = values[:, meaning.columns.index(name)]
        counts = np.bincount(column[dataset.parts == Part.TRAIN].astype(int), minlength=len(labels))
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_CATEGORIES, np.count_nonzero(counts))])
        codes = np.full(len(labels), -1)
        codes[kept] = np.arange(len(kept))
        column[:] = codes[column.astype(int)]
        categories[name] = [labels[code] for code in kept]
    return replace(dataset, values=values, meaning=meaning.model_copy(update={"categories": categories}))


def _for_inputs(dataset: Dataset, method: str) -> Scaling:
    values = dataset.values[dataset.parts == Part.TRAIN]
    if not dataset.meaning.columns:
        return Scaling(inputs=_pixel_scaler(values, method))
    incomplete = np.flatnonzero(np.isnan(values).any(axis=0)).tolist()
    return Scaling(inputs=fit_scaler(values, method), incomplete=incomplete)


def _pixel_scaler(images: np.ndarray, method: str) -> Scaler:
    """One scaler for all pixels, from their histogram, so that no float copy of the images is made."""
    if method != "standard":
        return Scaler(scale=[255.0 if method == "range" else 1.0])
    chunks = np.array_split(images.reshape(-1), images.size // 2**20 + 1)
    counts, levels = sum(np.bincount(chunk, minlength=256) for chunk in chunks), np.arange(256)
    mean = np.average(levels, weights=counts)
    return Scaler(center=[mean], scale=[np.average((levels - mean) ** 2, weights=counts) ** 0.5 or 1.0])


def _training_targets(dataset: Dataset, method: str) -> np.ndarray:
    targets = dataset.targets[dataset.parts == Part.TRAIN]
    if method != "log":
        return targets
    if (dataset.targets <= 0).any():
        name, lowest = dataset.meaning.target, np.nanmin(dataset.targets)
        raise UserError(f"normalize.method: log needs a positive target, but {name!r} falls to {lowest:g}")
    return np.log(targets)
