"""The settings that `add` writes for images."""

import math

from tensorrail.data.storage.dataset import Dataset
from tensorrail.tasks.defaults import Block, batch_size, train_section
from tensorrail.tasks.tables.defaults import ClassificationDefaults


class ImageClassificationDefaults(ClassificationDefaults):
    def network(self, dataset: Dataset, rows: int) -> tuple[Block, Block]:
        depth = min(max(round(math.log2(dataset.schema.image_shape[0] / 7)), 1), 4)
        model = {"kind": "convolutional", "filters": [32, 64, 64, 64][:depth], "units": [256], "dropout": 0.4}
        batch = batch_size(rows / 32, 16, 128)
        return model, train_section(3e-3, batch, steps=min(max(15 * rows / batch, 400), 3500))
