"""Boosted trees. XGBoost grows them, and TensorFlow answers with them."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import xgboost

from tensorrail.models.backend import tf
from tensorrail.models.card import Curves
from tensorrail.models.graph import Raw
from tensorrail.models.member import FitRequest, Fitted
from tensorrail.models.tables.bins import TOP, Bins
from tensorrail.models.tables.features import Table, table_of
from tensorrail.models.tables.growing import Growth, Plan, grow
from tensorrail.models.tables.target import Target
from tensorrail.models.tables.walking import Tree, Woods
from tensorrail.models.training.losses import TWEEDIE_POWER
from tensorrail.settings.tables import Trees

INTERVAL, PATIENCE, TRIAL = 10, 3, 100  # Rounds between points; points without a gain; a round.
LONGER = 1.1  # A fit on more rows bears more rounds.
OBJECTIVES = {
    "squared": "reg:squarederror",
    "absolute": "reg:absoluteerror",
    "asymmetric": "reg:quantileerror",
    "tweedie": "reg:tweedie",
    "binary_cross_entropy": "binary:logistic",
    "softmax_cross_entropy": "multi:softprob",
}


def fit_trees(settings: Trees, request: FitRequest) -> Fitted:
    """With folds, one more fit on all their rows is kept: it answers in a fraction of their time."""
    table = table_of(request)
    bins = Bins(table)
    binned = bins.of_all(table.features)
    rounds = (
        min(round(LONGER * request.earlier.kept_step), settings.rounds)
        if request.earlier
        else settings.rounds
    )
    growth, curves = _boost(settings, request, table, binned, rounds)
    held_out = growth.answers
    if request.folds is not None:
        whole, rounds = replace(table, folds=np.full(len(binned), -1)), round(LONGER * curves.kept_step)
        growth, _ = _boost(
            settings, request.for_refit(request.train, curves), whole, binned, min(rounds, settings.rounds)
        )
    woods = Woods.of(_trees(growth.models[0][: growth.kept_size]))
    featurizer, target = table.featurizer, table.target

    def answer(raw: Raw, weights: list[tf.Tensor]) -> tf.Tensor:
        return target.answer(woods.totals(bins(featurizer(raw)), weights, len(target.start)))

    return Fitted(answer, woods.weights, curves, held_out)


def _boost(
    settings: Trees, request: FitRequest, table: Table, binned: np.ndarray, rounds: int
) -> tuple[Growth, Curves]:
    target, labels = table.target, table.target.learned(table.targets)

    def margins(rows: np.ndarray) -> dict[str, Any]:
        return {"base_margin": np.tile(target.start, (len(rows), 1)), "nthread": 1}

    parts = [(np.flatnonzero(table.folds != fold), table.held(fold)) for fold in range(table.count)]
    train = [
        xgboost.QuantileDMatrix(binned[rows], labels[rows], max_bin=TOP + 1, **margins(rows))
        for rows, _ in parts
    ]
    held = [xgboost.DMatrix(binned[rows], **margins(rows)) if len(rows) else None for _, rows in parts]
    options = _options(settings, request, target)
    boosters = [
        xgboost.Booster(options | {"seed": request.settings.seed + at}, [each])
        for at, each in enumerate(train)
    ]

    def extend(booster: xgboost.Booster, fold: int, size: int) -> np.ndarray:
        for number in range(booster.num_boosted_rounds(), size):
            booster.update(train[fold], number)
        if (rows := held[fold]) is None:
            return np.empty(0)
        return booster.predict(rows, output_margin=True, strict_shape=True) - target.start

    plan = Plan([*range(INTERVAL, rounds, INTERVAL), rounds], TRIAL, PATIENCE, "rounds")
    return grow(boosters, extend, lambda outputs: target.answer(outputs).numpy(), table.folds, plan, request)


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
        "seed_per_iteration": True,  # So that neither a thread's other work nor a resume changes the draws.
    }


def _trees(booster: xgboost.Booster) -> list[Tree]:
    """XGBoost sends values below the condition left, and keeps a leaf's value in its place."""
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        keys = "left_children", "right_children", "split_indices", "split_conditions"
        left, right, column, condition = (np.array(tree[key]) for key in keys)
        trees.append(Tree(left, right, column, (np.ceil(condition) - 1).clip(0, TOP), condition[:, None]))
    return trees
