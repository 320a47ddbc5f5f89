import numpy as np

from tensorrail.data.storage.dataset import Part
from tensorrail.settings.dataset import Split
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.series import naive


def test_naive_rules_against_values_worked_by_hand(daily):
    dataset = split_rows(daily([1, 5, 2, 6, 9, 8, 0, 0, 0]), Split(validation=1, test=4))
    rules = naive.forecasts(dataset, np.array([4]), steps=3, season=2)
    assert {name: rule.tolist() for name, rule in rules.items()} == {
        "last value": [[9, 9, 9]],
        "drift": [[11, 13, 15]],
        "seasonal naive 2": [[6, 9, 6]],
        "seasonal naive 7": [[9, 9, 1]],
        "median": [[5, 5, 5]],
        "mean": [[4.6, 4.6, 4.6]],
    }
    assert naive.in_sample_error(dataset, 2, Part.TEST).tolist() == [(1 + 1 + 7) / 3]


def test_seasonal_naive_looks_past_a_gap(daily):
    rules = naive.forecasts(daily([1, 5, 2, np.nan, 9, 0, 0]), np.array([4]), steps=2, season=2)
    assert rules["seasonal naive 2"].tolist() == [[5, 9]]
    assert (rules["median"][0, 0], rules["mean"][0, 0]) == (3.5, 4.25)
