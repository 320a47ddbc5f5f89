"""The gate's arithmetic, on simulated errors."""

import numpy as np
import pytest
from scipy import stats

from tensorrail.evaluation.difference import Difference, difference, spread_from_chance
from tensorrail.evaluation.metrics import Truth
from tensorrail.production.standing import Standing, excess, falls_short, first_falls_short
from tensorrail.tasks.scoring import HeldOut


def rows(actual, overlap=None):
    return HeldOut(np.arange(len(actual)), Truth(actual), {}, np.arange(len(actual)), overlap)


def numbers(random, count, noise):
    """Both models miss the same noise, and each has errors of its own."""
    actual = random.normal(size=count)
    return rows(actual), random.normal(0, noise, count), random.normal(0, 0.5, count)


def classes(random, count, noise):
    signal = random.normal(0, 2, count)
    chances = (stats.norm.cdf(signal + random.normal(0, size, count)) for size in (noise, 0.5))
    return rows((signal > random.normal(size=count)).astype(int)), *(np.c_[1 - p, p] for p in chances)


def forecasts(random, count, noise, steps=7):
    """Neighbouring origins share the days that they forecast, and the errors on those."""
    days = (random.normal(0, size, count + steps - 1) for size in (1, noise, 0.5))
    actual, *answers = (np.lib.stride_tricks.sliding_window_view(each, steps) for each in days)
    return rows(actual, overlap=steps), *answers


def share_passed(simulate, metric, count, noise, rounds):
    random = np.random.default_rng(0)
    found = (difference(metric, *simulate(random, count, noise)) for _ in range(rounds))
    return np.mean([not first_falls_short(one) for one in found])


@pytest.mark.parametrize(
    ("simulate", "metric", "count"),
    [
        (numbers, "rmse", 30),
        (numbers, "mae", 1000),
        (classes, "accuracy", 30),
        (classes, "accuracy", 1000),
        (forecasts, "mae", 20),
        (forecasts, "mae", 500),
    ],
)
def test_an_equal_model_passes_nine_times_in_ten(simulate, metric, count):
    assert share_passed(simulate, metric, count, noise=0.5, rounds=100) >= 0.9


@pytest.mark.parametrize(
    ("simulate", "metric", "noise"), [(numbers, "rmse", 0.8), (classes, "accuracy", 2), (forecasts, "mae", 1)]
)
def test_a_weaker_model_is_refused_nine_times_in_ten(simulate, metric, noise):
    assert share_passed(simulate, metric, 500, noise, rounds=50) <= 0.1


@pytest.mark.parametrize(
    ("simulate", "metric"), [(numbers, "rmse"), (forecasts, "mae"), (classes, "roc_auc")]
)
def test_the_interval_is_as_wide_as_the_difference_varies(simulate, metric):
    random = np.random.default_rng(0)
    found = [difference(metric, *simulate(random, 450, 0.8)) for _ in range(20)]
    spread = np.mean([one.spread for one in found])
    assert 1.4 < spread / np.std([one.size for one in found]) < 3


def test_the_interval_of_a_mean_is_the_paired_t_test_s():
    cases, first, second = numbers(np.random.default_rng(0), 50, 2)
    paired = stats.ttest_rel(abs(first - cases.truth.actual), abs(second - cases.truth.actual))
    assert difference("mae", cases, first, second).interval == pytest.approx(paired.confidence_interval())
    assert spread_from_chance(-3.0, 0.05) == pytest.approx(3)


def test_one_wild_answer_is_refused_though_it_may_be_chance():
    cases, first, second = numbers(np.random.default_rng(0), 500, 0.5)
    first[0] = 1000
    found = difference("rmse", cases, first, second)
    assert not found.beyond_chance and first_falls_short(found)


def test_margins_are_shares_of_the_error():
    assert excess("accuracy", 0.85, 0.9) == pytest.approx(0.5)
    assert excess("mae", 0, 0) == 0
    assert not falls_short("rmse", 1.01, 1, beyond_chance=True)
    assert falls_short("rmse", 1.03, 1, beyond_chance=True)
    assert not first_falls_short(Difference("rmse", 1.06, 1, spread=0.05))
    assert first_falls_short(Difference("accuracy", 0.84, 0.9, spread=0.05))
    assert not falls_short("accuracy", 0.9, 0.95, beyond_chance=False)


def test_a_series_loses_its_lead_to_a_constant_and_not_to_a_naive_rule():
    def standing(score, naive, median):
        return Standing("mae", score, naive, "last value", False, "no better than the baseline", 0.5, median)

    earlier, shuffled, after_a_jump = standing(4, 6, 13), standing(12.8, 18, 13), standing(9, 9, 50)
    assert shuffled.has_lost_the_lead_of(earlier)
    assert not after_a_jump.has_lost_the_lead_of(earlier)
    assert not shuffled.has_lost_the_lead_of(shuffled)
