import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.evaluation.decisions import Costs, Decision
from tensorrail.evaluation.metrics import METRICS, Truth


def two_classes(*chances):
    return np.stack([1 - np.array(chances), chances], axis=1)


def scores(truth, predicted, names):
    return {name: METRICS[name].score(truth, predicted) for name in names}


def test_numbers_against_values_worked_by_hand():
    truth = Truth(np.array([[10, 0, 4, np.nan]]), np.array([2.0]), Costs(too_low=10, too_high=1))
    expected = {
        "mae": 7 / 3,
        "rmse": (25 / 3) ** 0.5,
        "smape": 200 * (3 / 23 + 0 + 1) / 3,
        "mase": 7 / 6,
        "cost": 43 / 3,
        "r2": 1 - 25 / (116 - 14**2 / 3),
    }
    assert scores(truth, np.array([[13, 0, 0, 99]]), expected) == pytest.approx(expected)


def test_a_series_with_no_scale_is_left_out_of_mase():
    actual, predicted = np.array([[1.0], [5.0]]), np.array([[9.0], [6.0]])
    assert METRICS["mase"].score(Truth(actual, np.array([0.0, 2.0])), predicted) == 0.5
    assert math.isnan(METRICS["mase"].score(Truth(actual, np.zeros(2)), predicted))


def test_two_classes_against_values_worked_by_hand():
    costs, decision = Costs(too_low=10, too_high=1), Decision(positive=1, threshold=0.25)
    truth = Truth(np.array([1, 0, 1, 0, 0, 1]), costs=costs, decision=decision)
    expected = {
        "accuracy": 3 / 6,
        "balanced_accuracy": (2 / 3 + 1 / 3) / 2,
        "precision": 2 / 4,
        "recall": 2 / 3,
        "f1": 4 / 7,
        "roc_auc": (3 + 1.5 + 1) / 9,
        "average_precision": (1 + 2 / 4 + 3 / 5) / 3,
        "cost": (10 + 2) / 6,
    }
    assert scores(truth, two_classes(0.9, 0.6, 0.3, 0.3, 0.1, 0.2), expected) == pytest.approx(expected)


def test_many_classes_count_equally():
    chances = np.eye(3)[[0, 0, 0, 0, 2]] * 0.7 + 0.1
    expected = {"accuracy": 0.8, "recall": 2 / 3, "precision": (3 / 4 + 0 + 1) / 3, "f1": (6 / 7 + 0 + 1) / 3}
    assert scores(Truth(np.array([0, 0, 0, 1, 2])), chances, expected) == pytest.approx(expected)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), min_size=2, max_size=30))
def test_the_auc_is_the_share_of_pairs_in_the_right_order(cases):
    actual, levels = np.array(cases).T
    found = METRICS["roc_auc"].score(Truth(actual, decision=Decision(positive=1)), two_classes(*levels / 9))
    pairs = np.sign(levels[actual == 1][:, None] - levels[actual == 0])
    assert found == pytest.approx((pairs.mean() + 1) / 2 if pairs.size else math.nan, nan_ok=True)
