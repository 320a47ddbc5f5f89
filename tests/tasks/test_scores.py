import numpy as np
import pytest

from tensorrail.data.storage.dataset import Part
from tensorrail.evaluation import metrics, significance
from tensorrail.settings.dataset import Split
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.series import naive


def test_metrics_against_values_worked_by_hand():
    actual, predicted = np.array([[10, 0, 4, np.nan]]), np.array([[13, 0, 0, 99]])
    assert metrics.mae(actual, predicted) == pytest.approx(7 / 3)
    assert metrics.rmse(actual, predicted) == pytest.approx((25 / 3) ** 0.5)
    assert metrics.smape(actual, predicted) == pytest.approx(200 * (3 / 23 + 0 + 1) / 3)
    assert metrics.mase(actual, predicted, np.array([2.0])) == pytest.approx(7 / 6)
    assert metrics.cost(actual, predicted, too_low=10, too_high=1) == pytest.approx(43 / 3)
    chances = np.array([[0.9, 0.1], [0.8, 0.2], [0.6, 0.4], [0.7, 0.3]])
    assert metrics.accuracy(np.array([0, 0, 0, 1]), chances) == 0.75
    assert metrics.balanced_accuracy(np.array([0, 0, 0, 1]), chances) == 0.5


def test_naive_rules_against_values_worked_by_hand(daily):
    dataset = split_rows(daily([1, 5, 2, 6, 9, 8, 0, 0, 0]), Split(validation=1, test=4))
    rules = naive.forecasts(dataset, np.array([4]), steps=3, season=2)
    assert {name: rule.tolist() for name, rule in rules.items()} == {
        "last value": [[9, 9, 9]],
        "drift": [[11, 13, 15]],
        "seasonal naive 2": [[6, 9, 6]],
        "seasonal naive 7": [[9, 9, 1]],
    }
    assert naive.in_sample_error(dataset, 2, Part.TEST).tolist() == [(1 + 1 + 7) / 3]


def test_seasonal_naive_looks_past_a_gap(daily):
    rules = naive.forecasts(daily([1, 5, 2, np.nan, 9, 0, 0]), np.array([4]), steps=2, season=2)
    assert rules["seasonal naive 2"].tolist() == [[5, 9]]


@pytest.mark.parametrize(("value", "freedom"), [(12.706, 1), (2.571, 5), (1.984, 100)])
def test_student_s_tails_match_the_table(value, freedom):
    assert significance.student_tails(value, 1, freedom) == pytest.approx(0.05, abs=5e-4)


@pytest.mark.parametrize("overlap", [0, 1, 14])
def test_chance_is_rarely_taken_for_skill_even_where_errors_overlap(overlap):
    random = np.random.default_rng(0)
    trials = [np.convolve(random.normal(size=300), np.ones(overlap or 1), "valid") for _ in range(300)]
    assert 0.02 < np.mean([significance.p_value(gains, overlap) < 0.05 for gains in trials]) < 0.09
    better = trials[0] + trials[0].std()
    assert significance.verdict(better, significance.p_value(better, overlap)) == "beats the baseline"


def test_too_few_occasions_give_no_verdict():
    assert significance.verdict(np.ones(11), significance.p_value(np.ones(11), 12)) == "too few cases to tell"
