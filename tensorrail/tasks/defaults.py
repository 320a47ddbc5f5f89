"""Settings that suit a dataset, chosen from its size and its training rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.tasks.series.seasons import find_season, swings_grow_with_level

Section = dict[str, Any]
Settings = tuple[Section, dict[str, Section]]  # `normalize`, and the experiment's sections.


@dataclass(frozen=True)
class Suggester:
    split: Callable[[Dataset, int | None], Section]
    settings: Callable[[Dataset, int | None], Settings]


def split_cases(dataset: Dataset, horizon: int | None) -> Section:
    if horizon:
        raise UserError("--horizon is for a series; name its time column with --time")
    share = 0.15 if len(dataset.targets) < 20_000 else 0.1
    return (
        {"validation": share} if (dataset.parts == Part.TEST).any() else {"validation": share, "test": share}
    )


def split_series(dataset: Dataset, horizon: int | None) -> Section:
    """Shares, so that they still fit next week's longer file; but room for the horizon comes first."""
    rows = np.bincount(dataset.timeline()[2][~np.isnan(dataset.targets)]).max()
    size = 0.15 if 0.15 * rows >= (horizon or 1) + 1 else horizon or 1
    return {"validation": size, "test": size}


def for_cases(dataset: Dataset, horizon: int | None) -> Settings:
    rows = int((dataset.parts == Part.TRAIN).sum())
    if dataset.meaning.columns:
        model = {"kind": "dense", "units": [128, 128], "dropout": 0.2}
        batch = _batch_size(rows / 16, 16, 512)
        steps = min(max(40 * rows / batch, 1500), 20_000)
        train = _train(3e-3, batch, steps, l2=_rough(0.5 / rows), moving_average=0.99)
    else:
        depth = min(max(round(math.log2(dataset.meaning.shape[0] / 7)), 1), 4)
        model = {"kind": "convolutional", "filters": [32, 64, 64, 64][:depth], "units": [256], "dropout": 0.4}
        batch = _batch_size(rows / 32, 16, 128)
        train = _train(3e-3, batch, steps=min(max(15 * rows / batch, 400), 3500))
    return {"method": "standard"}, {"window": {}, "model": model, "train": train}


def for_series(dataset: Dataset, horizon: int | None) -> Settings:
    horizon = horizon or 1
    lengths = np.bincount(dataset.timeline()[2][dataset.parts == Part.TRAIN])
    room = int(lengths.max()) - horizon  # The longest window that leaves a training case.
    season = find_season(dataset, longest=room // 2)
    wanted = max(10, 2 * horizon) if season == 1 else max(2 * season, min(8 * season, 336), 2 * horizon)
    length = max(min(wanted, max(room // 4, min(2 * season, room * 3 // 4))), 2)
    cases = int(np.maximum(lengths - length - horizon + 1, 0).sum())
    window = {"length": length, "horizon": horizon} | ({"season": season} if season > 1 else {})
    batch = _batch_size(cases / 8, 32, 256)
    if season > 1 and cases >= 20_000:
        model: Section = {"kind": "dense", "units": [256, 256]}
        train = _train(2e-3, batch, steps=min(max(30 * cases / batch, 1500), 4000))
    else:
        # Starting from the naive forecast, with a penalty that keeps it there unless the data objects.
        model = {"kind": "linear", "initializer": "normal", "initial_deviation": 0.001}
        train = _train(0.01, batch, steps=1500, l1=_rough(0.5 / max(cases, 1) ** 0.5 / horizon))
    method = "log" if season > 1 and swings_grow_with_level(dataset, season) else "standard"
    return {"method": method}, {"window": window, "model": model, "train": train}


SUGGESTERS = {
    "regression": Suggester(split_cases, for_cases),
    "classification": Suggester(split_cases, for_cases),
    "forecasting": Suggester(split_series, for_series),
}


def _rough(value: float) -> float:
    return float(f"{value:.1g}")


def _batch_size(wanted: float, least: int, most: int) -> int:
    return 2 ** round(math.log2(min(max(wanted, least), most)))


def _train(rate: float, batch: int, steps: float, **more: float) -> Section:
    length = {"batch_size": batch, "steps": int(round(steps, -2))}
    return {"learning_rate": rate, "schedule": "cosine", **length, **more, "patience": 20, "seed": 1}
