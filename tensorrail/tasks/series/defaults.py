"""The settings that `add` writes for a series."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.models.forecasters import tokens
from tensorrail.models.pretrained.weights import CHRONOS_2, can_fetch
from tensorrail.tasks.defaults import Block, Defaults, batch_size
from tensorrail.tasks.series.seasons import find_season

HELD_OUT, FEWEST_HORIZONS = 0.15, 3
LONGEST_WINDOW = 2048
MOST_TOKENS = 250_000  # In the issued forecast. Past that, windows are shorter.
STEPS_SEEN = 5e6  # Cases × horizon in a run of the network: a few seconds.
MANY_ROWS = 200_000  # Enough to train a wider network for longer, and with less restraint.


class ForecastingDefaults(Defaults):
    def split(self, dataset: Dataset, horizon: int | None) -> Block:
        """Shares, so that they still fit next week's longer file; but room for the horizon comes first.

        Half of the rows are always left to train on. Series that end at many times need shares, as a
        number of steps would hold out only those that end last.
        """
        calendar, _, groups = dataset.timeline()
        rows, horizon = np.bincount(groups[~np.isnan(dataset.targets)]).max(), horizon or 1
        if rows < FEWEST_HORIZONS * horizon:
            raise UserError(
                f"the series is too short: it has {rows:,} rows, and needs {FEWEST_HORIZONS * horizon:,} "
                f"to learn and test a horizon of {horizon:,}; lower --horizon or add rows"
            )
        ends = dataset.last_times()
        scattered = calendar.unit != "number" and np.quantile(ends, 0.75) < ends.max()
        size = HELD_OUT if scattered or HELD_OUT * rows > horizon else int(max(min(horizon, rows // 4), 1))
        return {"validation": size, "test": size}

    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        horizon, (calendar, _, groups) = horizon or 1, dataset.timeline()
        season = find_season(dataset, longest=np.bincount(groups[dataset.parts == Part.TRAIN]).max() - 1)
        network, train = _network(int((dataset.parts == Part.TRAIN).sum()), horizon)
        members = {"chronos": {"kind": "chronos"}} if pretrained and _can_use_chronos(horizon) else {}
        window = {"length": _length(dataset, horizon, season), "horizon": horizon}
        window |= {"season": season} if season > 1 else {}
        window |= {"calendar": True} if calendar.periods else {}
        sections: dict[str, Block] = {
            "window": window | {"padded": True},
            "model": {"kind": "blend", "members": members | {"global": network, "theta": {"kind": "theta"}}},
            "train": train,
        }
        return {"method": "standard"}, sections


def _can_use_chronos(horizon: int) -> bool:
    if horizon > tokens.LONGEST_HORIZON:
        print(f"Left out Chronos-2, which forecasts at most {tokens.LONGEST_HORIZON:,} steps.")
        return False
    if not can_fetch(CHRONOS_2):
        print(
            "Left out Chronos-2, as its weights can't be fetched from the Hugging Face Hub. "
            "To use it later, add `chronos: {kind: chronos}` to the model's members in params.yaml."
        )
        return False
    return True


def _length(dataset: Dataset, horizon: int, season: int) -> int:
    """All the history there is, unless so many series make that costly."""
    length = min(int(np.bincount(dataset.timeline()[2]).max()), LONGEST_WINDOW)
    shortest = max(3 * season, 2 * horizon, 64)
    while length > shortest and tokens.tokens_of_each_series(dataset, length, horizon).sum() > MOST_TOKENS:
        length = max(length - tokens.PATCH, shortest)
    return max(length, season + 1)


def _network(rows: int, horizon: int) -> tuple[Block, Block]:
    """The global member, and the `train` section."""
    batch = batch_size(min(rows / 8, STEPS_SEEN / horizon / 1500), 16, 256)
    train = {"learning_rate": 3e-3, "schedule": "cosine", "batch_size": batch, "seed": 1, "refit": True}
    if rows >= MANY_ROWS:
        return {"kind": "global", "width": 256, "dropout": 0.05}, train | {"steps": 4000, "l2": 2e-5}
    steps = int(round(min(max(30 * rows / batch, 300), 1500), -2))
    return {"kind": "global"}, train | {"steps": steps, "l2": 3e-4}
