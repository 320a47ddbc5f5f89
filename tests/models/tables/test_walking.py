"""Trees answer in TensorFlow as they do in the libraries that grew them."""

import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import ExtraTreeRegressor

from tensorrail.models.backend import tf
from tensorrail.models.tables.boosting import trees_of
from tensorrail.models.tables.forest import tree_of
from tensorrail.models.tables.walking import PackedTrees


def walked(trees, bins, outputs):
    packed = PackedTrees.of(trees)
    return packed.totals(tf.constant(bins, tf.int32), list(map(tf.constant, packed.weights)), outputs).numpy()


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(1, 300), st.sampled_from([1, 2, 256]), st.integers(1, 3))
def test_a_forest_of_any_shape(seed, rows, levels, outputs):
    random = np.random.default_rng(seed)
    seen, targets = random.integers(levels, size=(rows, 3)), random.normal(size=(rows, outputs))
    forest = [ExtraTreeRegressor(random_state=at).fit(seen, targets) for at in range(3)]
    new = np.vstack([random.integers(256, size=(50, 3)), seen, [[0] * 3, [255] * 3]])
    expected = sum(tree.predict(new).reshape(-1, outputs) for tree in forest)
    assert walked([tree_of(each.tree_) for each in forest], new, outputs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("classes", [1, 3])
def test_boosted_trees_over_several_blocks_of_rows(classes):
    bins = np.random.default_rng(0).integers(256, size=(3000, 4))
    options = {"objective": "multi:softprob", "num_class": 3} if classes > 1 else {}
    rows = xgboost.DMatrix(bins, (bins[:, 0] + bins[:, 1]) // 171, base_margin=np.zeros((3000, classes)))
    booster = xgboost.train(options | {"nthread": 1}, rows, 30)
    expected = booster.predict(rows, output_margin=True, strict_shape=True)
    assert walked(trees_of(booster), bins, classes) == pytest.approx(expected, abs=1e-4)
