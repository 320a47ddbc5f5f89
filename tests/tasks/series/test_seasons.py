import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.sources.columns import series_dataset
from tensorrail.tasks.series.seasons import find_season, swings_grow_with_level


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


def test_growing_swings_call_for_logarithms():
    level, wave = np.linspace(100, 500, 120), np.sin(np.arange(120) * np.pi / 6)
    assert swings_grow_with_level(series(level * (1 + 0.3 * wave), "MS"), 12)
    assert not swings_grow_with_level(series(level + 30 * wave, "MS"), 12)
