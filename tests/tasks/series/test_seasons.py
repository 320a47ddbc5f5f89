import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.sources.columns import series_dataset
from tensorrail.tasks.series.seasons import find_season


def series(values, frequency=None):
    steps = np.arange(len(values), dtype=float)
    times = (
        pd.date_range("2000-01-01", periods=len(values), freq=frequency).to_numpy() if frequency else steps
    )
    return series_dataset({"y": values}, times, time="t")


@given(season=st.integers(5, 60), seed=st.integers(0, 99))
def test_a_repeating_pattern_is_found_without_a_calendar(season, seed):
    random = np.random.default_rng(seed)
    values = np.tile(random.permutation(season), 30) + random.normal(0, 0.1, 30 * season)
    assert find_season(series(values), longest=200) == season


@given(seed=st.integers(0, 99))
def test_a_random_walk_has_no_season(seed):
    assert find_season(series(np.random.default_rng(seed).normal(size=1500).cumsum(), "D"), longest=700) == 1


def test_a_year_of_weeks_wins_over_a_month_after_two_christmases():
    weeks = np.arange(115)
    values = 100 + 3 * (weeks % 4 == 0) + 60 * (weeks % 52 == 46) + np.random.default_rng(0).normal(size=115)
    assert find_season(series(values, "W"), longest=90) == 52


def test_a_few_months_are_given_their_year():
    assert find_season(series(np.random.default_rng(0).normal(size=18), "MS"), longest=17) == 12
