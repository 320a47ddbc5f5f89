"""The settings that `add` writes for images."""

import math

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.tasks.defaults import Block, Defaults, batch_size, train_section


class ImageClassificationDefaults(Defaults):
    def split(self, dataset: Dataset, horizon: int | None) -> Block:
        if horizon:
            raise UserError("--horizon is for a series; name its time column with --time")
        share = 0.15 if len(dataset.targets) < 20_000 else 0.1
        return {"validation": share} | ({} if (dataset.parts == Part.TEST).any() else {"test": share})

    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        model, train = _network(dataset, rows=int((dataset.parts == Part.TRAIN).sum()))
        return {"method": "standard"}, {"window": {}, "model": model, "train": train}


def _network(dataset: Dataset, rows: int) -> tuple[Block, Block]:
    depth = min(max(round(math.log2(dataset.schema.image_shape[0] / 7)), 1), 4)
    model = {"kind": "convolutional", "filters": [32, 64, 64, 64][:depth], "units": [256], "dropout": 0.4}
    batch = batch_size(rows / 32, 16, 128)
    return model, train_section(3e-3, batch, steps=min(max(15 * rows / batch, 400), 3500))
