"""Settings that suit a dataset, chosen from its size and its training rows. `add` writes them."""

import math
from abc import ABC, abstractmethod
from typing import Any

from tensorrail.data.storage.dataset import Dataset
from tensorrail.tasks.register import TaskStep

Block = dict[str, Any]


class Defaults(TaskStep, ABC):
    @abstractmethod
    def split(self, dataset: Dataset, horizon: int | None) -> Block:
        """The dataset's `split` section."""

    @abstractmethod
    def settings(
        self, dataset: Dataset, horizon: int | None, pretrained: bool = True
    ) -> tuple[Block, dict[str, Block]]:
        """For a dataset that is split, its `normalize` section and the experiment's sections.

        Without `pretrained`, they name no weights that would have to be downloaded.
        """


def batch_size(wanted: float, least: int, most: int) -> int:
    return 2 ** round(math.log2(min(max(wanted, least), most)))


def train_section(rate: float, batch: int, steps: float, **more: float) -> Block:
    length = {"batch_size": batch, "steps": int(round(steps, -2))}
    return {"learning_rate": rate, "schedule": "cosine", **length, **more, "patience": 20, "seed": 1}
