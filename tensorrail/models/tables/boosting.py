"""Boosted trees. XGBoost grows them, and TensorFlow answers with them."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xgboost

from tensorrail.models.backend import tf
from tensorrail.models.card import Curves
from tensorrail.models.graph import Raw
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.tables.bins import TOP, binned_table
from tensorrail.models.tables.features import PreparedTable, table_of
from tensorrail.models.tables.growing import Growth, Plan, grow
from tensorrail.models.tables.target import Target
from tensorrail.models.tables.walking import PackedTrees, Tree
from tensorrail.models.training.losses import TWEEDIE_POWER
from tensorrail.settings.tables import Trees

INTERVAL, PATIENCE = 10, 5  # The rounds between validations, and the validations without a gain.
LONGER = 1.1  # A refit has more rows, and so overfits later.
OBJECTIVES = {
    "squared": "reg:squarederror",
    "absolute": "reg:absoluteerror",
    "asymmetric": "reg:quantileerror",
    "tweedie": "reg:tweedie",
    "binary_cross_entropy": "binary:logistic",
    "softmax_cross_entropy": "multi:softprob",
}


@dataclass
class Boosted:
    """A saved booster loses the state of its random draws. So each few rounds get a new one, which goes on
    from the `outputs` for the training and the held-out rows, and a resumed run grows the same trees.
    """

    outputs: list[np.ndarray]
    rounds: int = 0
    trees: list[Tree] = field(default_factory=list)


def fit_trees(settings: Trees, request: FitRequest) -> Fitted:
    """With folds, one more fit on all their rows is kept: it answers in a fraction of their time."""
    table, (bins, binned) = table_of(request), binned_table(request)
    growth, curves = _boost(settings, request, table, binned)
    held_out = growth.answers
    if request.folds is not None:
        whole = replace(table, folds=np.full(len(binned), -1))
        growth, _ = _boost(settings, request.for_refit(request.train, curves, "all folds"), whole, binned)
    packed = PackedTrees.of(growth.models[0].trees[: growth.kept_size * len(table.target.start)])
    featurizer, target = table.featurizer, table.target

    def answer(raw: Raw, weights: list[tf.Tensor]) -> tf.Tensor:
        return target.answer(packed.totals(bins(featurizer(raw)), weights, len(target.start)))

    return Fitted(answer, packed.weights, curves, held_out)


def _boost(
    settings: Trees, request: FitRequest, table: PreparedTable, binned: np.ndarray
) -> tuple[Growth, Curves]:
    target, labels = table.target, table.target.learned(table.targets)

    parts = [(np.flatnonzero(table.folds != fold), table.held(fold)) for fold in range(table.count)]
    matrices = [
        [xgboost.QuantileDMatrix(binned[train], labels[train], max_bin=TOP + 1, nthread=1)]
        + ([xgboost.DMatrix(binned[held], labels[held], nthread=1)] if len(held) else [])
        for train, held in parts
    ]
    options = _options(settings, request, target)
    runs = [Boosted([np.tile(target.start, (len(rows), 1)) for rows in part]) for part in parts]

    def extend(run: Boosted, fold: int, size: int) -> np.ndarray:
        for matrix, outputs in zip(matrices[fold], run.outputs, strict=False):
            matrix.set_base_margin(outputs)
        seed = np.random.default_rng([request.settings.seed, fold, size]).integers(2**31)
        booster = xgboost.Booster(options | {"seed": seed}, matrices[fold])
        for number in range(size - run.rounds):
            booster.update(matrices[fold][0], number)
        for at, matrix in enumerate(matrices[fold]):
            run.outputs[at] = booster.predict(matrix, output_margin=True, strict_shape=True)
        run.rounds = size
        run.trees += trees_of(booster) if table.count == 1 else []
        return run.outputs[1] - target.start

    rounds = round(LONGER * request.earlier.kept_step) if request.earlier else settings.rounds
    rounds = min(rounds, settings.rounds)
    plan = Plan([*range(INTERVAL, rounds, INTERVAL), rounds], "rounds", PATIENCE)
    return grow(runs, extend, lambda outputs: target.answer(outputs).numpy(), table.folds, plan, request)


def _options(settings: Trees, request: FitRequest, target: Target) -> dict[str, Any]:
    low, high = request.settings.too_low_cost, request.settings.too_high_cost
    particular: dict[str, dict[str, Any]] = {
        "asymmetric": {"quantile_alpha": low / (low + high)},
        "tweedie": {"tweedie_variance_power": TWEEDIE_POWER},
        "softmax_cross_entropy": {"num_class": len(target.start)},
    }
    return particular.get(target.loss, {}) | {
        "objective": OBJECTIVES[target.loss],
        "eta": settings.shrinkage,
        "max_depth": settings.depth,
        "subsample": settings.row_share,
        "colsample_bynode": settings.column_share,
        "lambda": settings.l2,
        "min_child_weight": 0.2,
        "max_bin": TOP + 1,
        "nthread": 1,
    }


def trees_of(booster: xgboost.Booster) -> list[Tree]:
    """XGBoost sends values below the condition left, and keeps a leaf's value in its place."""
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        keys = "left_children", "right_children", "split_indices", "split_conditions"
        left, right, column, condition = (np.array(tree[key]) for key in keys)
        trees.append(Tree(left, right, column, (np.ceil(condition) - 1).clip(0, TOP), condition[:, None]))
    return trees
