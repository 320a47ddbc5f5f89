"""The settings that `add` writes for a table."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError
from tensorrail.tasks.defaults import Block, Defaults, batch_size, train_section
from tensorrail.tasks.tables.widths import DATE_PARTS, FEW_CATEGORIES

ENTITIES_HELD_OUT = 10
FOLDED_ROWS = 100_000  # Past this the validation rows are plenty on their own.
FOREST_ROWS = 20_000  # Past this a forest's leaves are too few to add anything.
SHALLOW_ROWS = 5000  # Few rows may support only simple effects.
TREE_CLASSES = 30  # Boosting grows a tree for each class in each round.
WAVES = 320  # For all the numbers together.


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
        rows, classes = (
            int(np.isin(dataset.parts, [Part.TRAIN, Part.VALIDATION]).sum()),
            len(dataset.schema.classes),
        )
        members: Block = {}
        if classes <= TREE_CLASSES:
            members["trees"] = _trees(rows)
        if classes <= TREE_CLASSES and rows <= SHALLOW_ROWS:
            members["shallow"] = {"kind": "trees", "depth": 3, "shrinkage": 0.1}
        members["network"] = _network(dataset)
        if classes <= TREE_CLASSES and rows <= FOREST_ROWS:
            members["forest"] = {"kind": "forest"}
        if rows * max(classes / 10, 1) <= FOLDED_ROWS:
            members["ridge"] = {"kind": "ridge"}
        model = {"kind": "blend", "members": members}
        return {"method": "standard"}, {"window": {}, "model": model, "train": _train(rows)}


class ClassificationDefaults(RegressionDefaults):
    pass


def _trees(rows: int) -> Block:
    """Without folds they grow on one core, so many rows get fewer and bolder rounds."""
    if rows <= FOLDED_ROWS:
        return {"kind": "trees"}
    bold = rows > 4 * FOLDED_ROWS
    return {"kind": "trees", "depth": 8, "shrinkage": 0.15 if bold else 0.08, "rounds": 400 if bold else 800}


def _network(dataset: Dataset) -> Block:
    classes, labels = len(dataset.schema.classes), dataset.labels.inputs
    widths = {"number": 1, "time": 1 + len(DATE_PARTS)}
    stacked = sum(len(each) > FEW_CATEGORIES for each in labels.values()) * (classes if classes > 2 else 1)
    numbers = stacked + sum(widths.get(column.type, 0) for column in dataset.schema.inputs)
    return {"kind": "tabular"} | ({} if 8 * numbers <= WAVES else {"frequencies": WAVES // numbers})


def _train(rows: int) -> Block:
    """For the network. With folds a batch serves five copies, and so costs five times as much."""
    folded = rows <= FOLDED_ROWS
    batch = batch_size(rows / 16, 32, 128 if rows <= FOLDED_ROWS / 4 else 256 if folded else 1024)
    steps = min(max(32 * rows / batch, 1500), 2500 if folded else 8000)
    train = train_section(6e-3, batch, steps, warmup=0.1, weight_decay=0.3, moving_average=0.99)
    return train | {"patience": 6} | ({"folds": 5} if folded else {}) | {"refit": True}
