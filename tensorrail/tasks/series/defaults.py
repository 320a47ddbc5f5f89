"""The settings that `add` writes for a series."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.tasks.defaults import Block, Defaults, batch_size, rough, train_section
from tensorrail.tasks.series.seasons import find_season, swings_grow_with_level


class Forecasting(Defaults):
    def split(self, dataset: Dataset, horizon: int | None) -> Block:
        """Shares, so that they still fit next week's longer file; but room for the horizon comes first."""
        rows = np.bincount(dataset.timeline()[2][~np.isnan(dataset.targets)]).max()
        size = 0.15 if 0.15 * rows >= (horizon or 1) + 1 else horizon or 1
        return {"validation": size, "test": size}

    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        horizon = horizon or 1
        lengths = np.bincount(dataset.timeline()[2][dataset.parts == Part.TRAIN])
        room = int(lengths.max()) - horizon  # The longest window that leaves a training case.
        season = find_season(dataset, longest=room // 2)
        wanted = max(10, 2 * horizon) if season == 1 else max(2 * season, min(8 * season, 336), 2 * horizon)
        length = max(min(wanted, max(room // 4, min(2 * season, room * 3 // 4))), 2)
        cases = int(np.maximum(lengths - length - horizon + 1, 0).sum())
        window = {"length": length, "horizon": horizon} | ({"season": season} if season > 1 else {})
        batch = batch_size(cases / 8, 32, 256)
        if season > 1 and cases >= 20_000:
            model: Block = {"kind": "dense", "units": [256, 256]}
            train = train_section(2e-3, batch, steps=min(max(30 * cases / batch, 1500), 4000))
        else:
            # Starting from the naive forecast, with a penalty that keeps it there unless the data objects.
            model = {"kind": "linear", "initializer": "normal", "initial_deviation": 0.001}
            train = train_section(0.01, batch, steps=1500, l1=rough(0.5 / max(cases, 1) ** 0.5 / horizon))
        method = "log" if season > 1 and swings_grow_with_level(dataset, season) else "standard"
        return {"method": method}, {"window": window, "model": model, "train": train}
