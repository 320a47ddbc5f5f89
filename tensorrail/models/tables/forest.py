"""Extremely randomized trees. scikit-learn grows them, and TensorFlow answers with them."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from tensorrail.models.backend import tf
from tensorrail.models.graph import Raw
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.tables.bins import binned_table
from tensorrail.models.tables.features import table_of
from tensorrail.models.tables.growing import Plan, grow
from tensorrail.models.tables.walking import PackedTrees, Tree
from tensorrail.settings.tables import Forest

DEEPEST = 24
POINTS = 5
DOUBT = 0.002  # Shared among the classes, so that none is ever ruled out.


@dataclass
class FoldForest:
    trees: list[Tree] = field(default_factory=list)
    total: np.ndarray | float = 0.0  # Of their answers for the held-out rows.


def fit_forest(settings: Forest, request: FitRequest) -> Fitted:
    table, (bins, codes) = table_of(request), binned_table(request)
    featurizer, target = table.featurizer, table.target
    # The squared error of class flags is Gini's impurity, so one kind of tree serves both tasks.
    binned, means = codes.astype(np.float32), target.means(table.targets)

    def extend(forest: FoldForest, fold: int, size: int) -> np.ndarray:
        train, held = table.folds != fold, binned[table.held(fold)]
        inputs, wanted = np.asfortranarray(binned[train]), means[train]
        for number in range(len(forest.trees), size):
            seed = np.random.default_rng([request.settings.seed, fold, number]).integers(2**31)
            tree = _tree(settings, int(seed)).fit(inputs, wanted).tree_
            forest.total += tree.value[tree.apply(held), :, 0]
            forest.trees.append(tree_of(tree))
        return np.asarray(forest.total) / size

    def finished(mean: tf.Tensor | np.ndarray) -> tf.Tensor:
        answers = target.answer_of_means(tf.convert_to_tensor(mean))
        return (1 - DOUBT) * answers + DOUBT / answers.shape[1] if target.is_class else answers

    each = math.ceil(settings.trees / table.count)
    sizes = sorted({math.ceil(each * point / POINTS) for point in range(1, POINTS + 1)})
    forests, plan = [FoldForest() for _ in range(table.count)], Plan(sizes, "trees")
    growth, curves = grow(forests, extend, lambda mean: finished(mean).numpy(), table.folds, plan, request)
    packed = PackedTrees.of([tree for forest in growth.models for tree in forest.trees])

    def answer(raw: Raw, weights: list[tf.Tensor]) -> tf.Tensor:
        return finished(packed.totals(bins(featurizer(raw)), weights, means.shape[1]) / packed.trees)

    return Fitted(answer, packed.weights, curves, growth.answers)


def _tree(settings: Forest, seed: int) -> ExtraTreeRegressor:
    return ExtraTreeRegressor(
        max_depth=DEEPEST,
        max_features=settings.column_share,
        max_leaf_nodes=settings.leaves,
        random_state=seed,
    )


def tree_of(grown: Any) -> Tree:
    """scikit-learn sends values up to the threshold left."""
    parts = grown.children_left, grown.children_right, grown.feature, np.floor(grown.threshold)
    return Tree._make([*np.array(parts, np.int32), grown.value[:, :, 0].astype(np.float32)])
