"""The verdict on many series from one horizon's worth of test rows."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.storage.windows import Windowing
from tensorrail.evaluation.comparison import compare
from tensorrail.evaluation.report import Evaluation
from tensorrail.settings.dataset import Split
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.series import scoring, shared_luck

SERIES, ROWS, HORIZON = 40, 60, 6


def beats(values, forecast):
    """Whether `forecast`, a function of the last and the actual values, is said to beat the last value."""
    names = pd.Series(np.repeat(np.arange(SERIES), ROWS).astype(str))
    dataset = series_dataset(
        {"y": values.ravel()}, np.tile(np.arange(ROWS, dtype=float), SERIES), names, time="t", group="id"
    )
    dataset = split_rows(dataset, Split(validation=HORIZON, test=HORIZON))
    card = SimpleNamespace(windowing=Windowing(horizon=HORIZON))
    cases = scoring.ForecastingScoring().held_out(
        card, dataset, np.arange(1, SERIES + 1) * ROWS - HORIZON - 1
    )
    actual, last = cases.truth.actual, cases.rules["last value"]
    predicted = forecast(last, actual)
    assert compare("mae", cases, predicted, last)["beats"] is None
    test = Evaluation(SimpleNamespace(card=card), dataset, None, cases, predicted, "mae", "last value")
    return (
        shared_luck.p_value(test) < 0.05 and np.abs(predicted - actual).mean() < np.abs(last - actual).mean()
    )


def walks(seed, shared):
    random = np.random.default_rng(seed)
    steps = shared**0.5 * random.normal(size=ROWS) + (1 - shared) ** 0.5 * random.normal(size=(SERIES, ROWS))
    return steps.cumsum(axis=1)


@pytest.mark.parametrize("shared", [0, 0.3, 0.95])
def test_a_guess_at_the_direction_of_random_walks_seldom_wins(shared):
    wins = [beats(walks(seed, shared), lambda last, _: last + 0.05) for seed in range(100)]
    assert sum(wins) <= 5


@pytest.mark.parametrize("shared", [0, 0.1])
def test_a_third_of_the_error_wins(shared):
    wins = [
        beats(walks(seed, shared), lambda last, actual: actual + (last - actual) / 3) for seed in range(10)
    ]
    assert sum(wins) >= 9


def test_series_of_very_different_sizes_give_a_verdict_too():
    sizes = 1.3 ** np.arange(SERIES)[:, None]
    guesses = [beats(sizes * walks(seed, 0), lambda last, _: last + 0.05 * sizes) for seed in range(100)]
    wins = [
        beats(sizes * walks(seed, 0), lambda last, actual: actual + (last - actual) / 4) for seed in range(10)
    ]
    assert sum(guesses) <= 5
    assert sum(wins) >= 7
