"""Seeded simulations of tables with few test dates. Run as a script, it prints the rates of more trials."""

import numpy as np
import pytest
from scipy.signal import lfilter

from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.metrics import Truth
from tensorrail.tasks.scoring import HeldOut

TRAINING_DATES, ROWS = 12, 400  # Of each date.


def levels(random, dates):
    """Each date has its own level, and so have two inputs. All three wander."""
    level, *inputs = lfilter([1], [1, -0.95], random.normal(size=(3, dates.max() + 1)))[:, dates]
    return level, np.column_stack([*inputs, random.normal(size=len(dates))])


def regions(random, dates):
    """Each of eight regions has its own luck on each date."""
    region = random.integers(8, size=len(dates))
    return random.normal(size=(8, dates.max() + 1))[region, dates], np.eye(8)[region]


def slopes(random, dates):
    """An input's effect is drawn anew for each date."""
    x = random.normal(size=len(dates))
    return random.normal(size=dates.max() + 1)[dates] * x, x[:, None]


def signal(random, dates):
    """A fit has about half the baseline's error."""
    x = random.normal(size=len(dates))
    return 2 * x + 0.5 * random.normal(size=dates.max() + 1)[dates], x[:, None]


def beats(kind, metric, tested, random):
    dates = np.arange(TRAINING_DATES + tested).repeat(ROWS)
    target, inputs = kind(random, dates)
    target, seen = target + random.normal(size=len(dates)), dates < TRAINING_DATES
    inputs = np.column_stack([inputs, np.ones(len(dates))])
    if metric != "rmse":
        target = 1 * (target > np.median(target[seen]))
    answers = [(inputs @ np.linalg.lstsq(inputs[seen], target[seen])[0])[~seen]]
    answers.append(np.full(len(answers[0]), target[seen].mean()))
    if metric != "rmse":
        answers = [np.column_stack([1 - each, each]).clip(0.001, 0.999) for each in answers]
    moments = dates[~seen] - TRAINING_DATES
    cases = HeldOut(np.flatnonzero(~seen), Truth(target[~seen]), {}, moments, 1, moments)
    return compare(metric, cases, *answers)["beats"]


def rate(kind, metric, tested, trials):
    random = np.random.default_rng(tested)
    return np.mean([beats(kind, metric, tested, random) is True for _ in range(trials)])


@pytest.mark.parametrize(("metric", "tested"), [("rmse", 1), ("rmse", 3), ("rmse", 8), ("accuracy", 3)])
def test_the_luck_of_a_few_dates_is_no_lead_and_a_signal_is(metric, tested):
    assert rate(levels, metric, tested, 40) <= 0.025
    assert rate(signal, metric, tested, 10) >= 0.8


def test_an_effect_that_changes_from_date_to_date_is_no_lead():
    assert np.mean([rate(kind, "rmse", 4, 50) for kind in (regions, slopes)]) <= 0.04


def test_a_score_that_is_no_mean_gets_a_verdict():
    assert rate(signal, "roc_auc", 3, 1) == 1


def test_dates_of_one_row_each_stay_too_few():
    actual, moments = np.arange(8.0), np.arange(8)
    cases = HeldOut(moments, Truth(actual), {}, moments, 1, moments)
    assert compare("rmse", cases, actual + 0.1, np.zeros(8))["verdict"] == "too few cases to tell"


if __name__ == "__main__":
    for kind in (levels, regions, slopes, signal):
        for metric in ("rmse", "accuracy"):
            rates = [rate(kind, metric, tested, 400) for tested in (1, 2, 3, 5, 10)]
            print(f"| {kind.__name__} | {metric} |", *(f"{each:.1%} |" for each in rates), flush=True)
