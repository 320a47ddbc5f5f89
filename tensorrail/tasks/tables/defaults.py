"""The settings that `add` writes for a table."""

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.tasks.defaults import Block, Defaults, batch_size, rough, train_section

ENTITIES_HELD_OUT = 10


class RegressionDefaults(Defaults):
    def split(self, dataset: Dataset, horizon: int | None) -> Block:
        if horizon:
            raise UserError("--horizon is for a series; name its time column with --time")
        share = 0.15 if len(dataset.targets) < 20_000 else 0.1
        if dataset.groups is not None:  # The score is only as sure as the entities are many.
            share = min(max(share, round(ENTITIES_HELD_OUT / (int(dataset.groups.max()) + 1), 2)), 0.25)
        return {"validation": share} | ({} if (dataset.parts == Part.TEST).any() else {"test": share})

    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        model, train = self.network(dataset, rows=int((dataset.parts == Part.TRAIN).sum()))
        return {"method": "standard"}, {"window": {}, "model": model, "train": train}

    def network(self, dataset: Dataset, rows: int) -> tuple[Block, Block]:
        batch = batch_size(rows / 16, 16, 512)
        steps = min(max(40 * rows / batch, 1500), 20_000)
        train = train_section(3e-3, batch, steps, l2=rough(0.5 / rows), moving_average=0.99)
        return {"kind": "dense", "units": [128, 128], "dropout": 0.2}, train


class ClassificationDefaults(RegressionDefaults):
    pass
