"""Seeded simulations. Run as a script, it prints the rates of docs/performance.md from more rounds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import series_dataset, table_dataset
from tensorrail.production.monitoring import reference
from tensorrail.production.monitoring.profiles import Profile, moved_columns
from tensorrail.production.monitoring.series_drift import moved_series
from tensorrail.production.monitoring.text_profiles import TextProfile


def wave(t, period):
    return np.sin(2 * np.pi * t / period)


def growing(t, r):
    return (
        100 * 1.001**t * (1 + 0.3 * wave(t, 7)) * (1 + 0.2 * wave(t, 365.25)) * r.lognormal(0, 0.1, t.shape)
    )


def december(t, r):
    return (100 + t / 5) * (1 + (t % 52 >= 50)) * r.lognormal(0, 0.05, t.shape)


# The step, the rows of history, the new rows of a round, the number of series, and the values.
SERIES = {
    "daily noise": ("D", 300, 7, 1, lambda t, r: r.normal(100, 10, t.shape)),
    "daily, growth and two seasons": ("D", 800, 7, 1, growing),
    "the same with under a year": ("D", 200, 7, 1, growing),
    "the same in 30 series": ("D", 400, 7, 30, growing),
    "daily, long tails": ("D", 400, 7, 1, lambda t, r: 100 + 8 * r.standard_t(3, t.shape)),
    "daily random walk": ("D", 500, 7, 1, lambda t, r: 100 * np.exp(r.normal(0, 0.02, t.shape).cumsum(1))),
    "daily sparse counts": ("D", 400, 7, 1, lambda t, r: 1.0 * r.poisson(0.4, t.shape)),
    "hourly, two seasons": (
        "h",
        1500,
        24,
        1,
        lambda t, r: r.normal(50 + 20 * wave(t, 24) + 9 * wave(t, 168), 4),
    ),
    "weekly, a peak each December": ("W", 160, 1, 1, december),
    "monthly, trend and season": ("MS", 48, 1, 1, lambda t, r: r.normal(100 + 2 * t + 30 * wave(t, 12), 5)),
}


def series_round(kind, random, factor):
    step, rows, new, count, values = SERIES[kind]
    rows += int(random.integers(52))
    found = values(np.tile(np.arange(rows), (count, 1)), random)
    found[0, -new:] *= factor
    times = np.tile(pd.date_range("2020-01-01", periods=rows, freq=step), count)
    return moved_series(
        series_dataset({"y": found.ravel()}, times, np.arange(count).repeat(rows), time="t"), new
    )


def customers(t, r, seasonal):
    """`t` is in years."""
    return {
        **{f"x{number}": r.normal(size=len(t)) for number in range(5)},
        "skewed": np.where(r.random(len(t)) < 0.1, np.nan, r.lognormal(size=len(t))),
        "count": 1.0 * r.poisson(1, len(t)),
        "plan": r.choice(np.array(["a", "b", "c", ""], object), len(t), p=[0.6, 0.3, 0.08, 0.02]),
        "price": r.normal(seasonal * 2 * t),
        "warmth": r.normal(seasonal * 2 * wave(t, 1)),
    }


# The rows of training and of a batch, and whether two columns have a trend and a season.
TABLES = {
    "300 rows, batches of 20": (300, 20, False),
    "2,000 rows, batches of 200": (2000, 200, False),
    "5,000 rows, batches of 5,000": (5000, 5000, False),
    "2,000 rows with a trend and a season, batches of 200": (2000, 200, True),
}


def table_round(kind, random, shift):
    rows, batch, seasonal = TABLES[kind]
    start = random.random()
    trained = customers(np.linspace(start, start + 2, rows), random, seasonal)
    new = customers(start + 2 + random.random(batch) / 52, random, seasonal)
    new["x0"] += shift
    return dict(moved_columns({name: Profile.of(values) for name, values in trained.items()}, new))


def rounds(play, kind, change, count):
    random = np.random.default_rng(count)
    return [play(kind, random, change) for _ in range(count)]


def test_19_rounds_of_20_are_quiet_where_a_series_keeps_its_ways():
    found = [each for kind in SERIES if SERIES[kind][3] == 1 for each in rounds(series_round, kind, 1, 10)]
    assert np.mean([each == {} for each in found]) >= 0.95


def test_19_rounds_of_20_are_quiet_where_a_table_keeps_its_ways():
    assert np.mean([not each for kind in TABLES for each in rounds(table_round, kind, 0, 10)]) >= 0.95


@pytest.mark.parametrize("kind", ["daily, growth and two seasons", "weekly, a peak each December"])
@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_change_of_level_is_named(kind, factor):
    assert all(list(each) == ["y"] for each in rounds(series_round, kind, factor, 3))


def test_the_one_series_that_moved_is_named():
    assert list(rounds(series_round, "the same in 30 series", 2, 1)[0]) == ["y of 0"]


def test_a_shifted_column_is_named_beside_a_trend_and_a_season():
    assert all(list(each) == ["x0"] for each in rounds(table_round, list(TABLES)[-1], 1, 3))


def test_a_sure_but_small_shift_is_not_named():
    assert rounds(table_round, "5,000 rows, batches of 5,000", 0.15, 1) == [{}]


def test_blanks_and_new_categories_are_named():
    numbers, plans = np.arange(1000.0) % 10, np.array(["a", "b"] * 500, object)
    profiles = {"number": Profile.of(numbers), "plan": Profile.of(plans)}
    batch = {"number": np.where(np.arange(1000) < 300, np.nan, numbers), "plan": plans.copy()}
    batch["plan"][:200] = None
    assert dict(moved_columns(profiles, batch)) == {
        "number": "is blank in 30% of the rows, and was in 0%",
        "plan": "is new or rare in 20% of the rows, and was in 0%",
    }


def test_a_file_s_order_is_no_trend_and_the_order_of_its_times_is(monkeypatch):
    monkeypatch.setattr(reference, "report_table", lambda *_: None)
    area = np.linspace(30, 200, 1000)
    dataset, batch = table_dataset({"area": area}, 3 * area, "regression", "price"), {"area": area[-200:]}
    for times, moved in ((None, ["area"]), (np.arange(1000.0), [])):
        profiles = reference._profiles("homes", replace(dataset, times=times))["inputs"]
        assert list(dict(moved_columns(profiles, batch))) == moved


def test_dates_may_move_on_but_not_back_nor_go_blank():
    random, day = np.random.default_rng(0), 86400.0
    for days in (np.arange(1000), random.permutation(1000)):
        profile = Profile.of_dates((18262 + days) * day)  # From 2020-01-01.
        later = (19262 + random.integers(30, size=200)) * day
        assert profile.moved(later, 0.005) is None
        assert profile.moved(np.where(np.arange(200) < 60, np.nan, later), 0.005).startswith(
            "is blank in 30%"
        )
        assert (
            profile.moved(later / 1000, 0.005)
            == "is on or before 2019-12-31 in 100% of the rows, and was in 0%"
        )


def notes(random, rows, words=12, topic="w"):
    sizes = 1 + random.poisson(words, rows)
    return np.array([" ".join(f"{topic}{n}" for n in random.zipf(1.3, size)) for size in sizes], object)


@pytest.mark.parametrize("rows", [100, 2000])
def test_text_is_named_when_its_words_or_its_length_change(rows):
    random = np.random.default_rng(0)
    profile = TextProfile.of(notes(random, rows))
    assert not any(profile.moved(notes(random, 300), 0.005) for _ in range(20))
    assert profile.moved(notes(random, 300, topic="v"), 0.005).startswith("has a share of common words")
    assert profile.moved(notes(random, 300, words=4), 0.005).startswith("has a length in characters")
    assert profile.moved(np.append(notes(random, 150), [""] * 150), 0.005).startswith("is blank in 50%")


if __name__ == "__main__":
    for play, kinds, none, changes in ((series_round, SERIES, 1, [1.5]), (table_round, TABLES, 0, [0.5, 1])):
        for kind in kinds:
            quiet = np.mean([not each for each in rounds(play, kind, none, 200)])
            named = [
                np.mean([bool({"y", "y of 0", "x0"} & set(each)) for each in rounds(play, kind, change, 50)])
                for change in changes
            ]
            print(f"| {kind} | {quiet:.1%} |", *(f"{each:.0%} |" for each in named), flush=True)
