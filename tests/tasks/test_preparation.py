from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import series_dataset, table_dataset
from tensorrail.data.storage.dataset import Part
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.tasks.preparation import find_leaks, prepare, split_rows


def table(target, task="classification", **columns):
    random = np.random.default_rng(0)
    noise = {name: random.normal(size=len(target)) for name in ("a", "b", "c")}
    dataset = table_dataset(noise | columns, np.asarray(target), task=task, target="y")
    return replace(dataset, hashes=np.arange(len(target), dtype=np.uint64))


def test_a_series_is_split_by_time_in_whole_rows(daily):
    parts = split_rows(daily(np.arange(100)), Split(validation=10, test=0.2)).parts
    assert parts.tolist() == [0] * 70 + [1] * 10 + [2] * 20


def test_dated_series_are_all_cut_at_the_same_times():
    days = pd.date_range("2020-01-01", periods=100).to_numpy()
    names = pd.Series(["early"] * 85 + ["whole"] * 100)
    dataset = series_dataset(
        {"y": np.arange(185.0)}, np.concatenate([days[:85], days]), names, time="day", group="name"
    )
    parts = split_rows(dataset, Split(validation=10, test=10)).parts
    assert dataset.times[parts == Part.TRAIN].max() < dataset.times[parts == Part.VALIDATION].min()
    assert parts[:85].tolist() == [0] * 80 + [1] * 5


@pytest.mark.parametrize("method", ["standard", "range"])
def test_scalers_and_summaries_come_from_training_rows_alone(method):
    colors = pd.Series(["red", "blue"] * 100)
    before = prepare(table(np.arange(200.0), "regression", color=colors), Split(), Normalize(method=method))
    held_out = before.parts != Part.TRAIN
    changed = table(
        np.where(held_out, -1e6, np.arange(200.0)), "regression", color=colors.mask(held_out, "amber")
    )
    changed.values[held_out, :3] += 1e6
    after = prepare(changed, Split(), Normalize(method=method))
    assert (after.schema.columns[:-1], after.scaling) == (before.schema.columns[:-1], before.scaling)
    color = after.schema.inputs[3]
    assert color.categories == ["blue", "red", "amber"]
    assert color.summary.shares == [*before.schema.inputs[3].summary.shares, 0]


def test_a_constant_column_is_harmless_and_one_class_is_named():
    scaler = prepare(table(np.arange(50) % 2, flat=np.full(50, 0.1)), Split(), Normalize()).scaling.inputs
    assert scaler.scale[3] == 1
    with pytest.raises(UserError, match="only one class, '7'"):
        prepare(table(np.full(50, 7)), Split(), Normalize())
    with pytest.raises(UserError, match="split leaves no train rows"):
        prepare(table(np.arange(50) % 2), Split(test=40, validation=10), Normalize())


def test_columns_that_give_a_table_s_target_away_are_caught():
    label, price = np.arange(300) % 3, np.random.default_rng(1).uniform(1, 9, 300)
    classes = table(
        label, code=10.0 * label, word=pd.Series(np.array(["x", "y", "z"])[label]), hint=label + price
    )
    assert set(find_leaks(split_rows(classes, Split()))) == {"code", "word"}
    numbers = table(price, "regression", taxed=1.2 * price, logged=np.log(price), hint=price + label)
    assert set(find_leaks(split_rows(numbers, Split()))) == {"taxed", "logged"}
    with pytest.raises(UserError, match="'taxed' gives the target away"):
        prepare(numbers, Split(), Normalize())
    assert prepare(numbers, Split(), Normalize(trusted=["taxed", "logged"])).values.shape == (300, 6)


def test_features_that_hold_the_future_are_caught_and_the_past_is_not(daily):
    random = np.random.default_rng(2)
    price = pd.Series(100 + random.normal(size=600).cumsum())
    future = {
        "next": price.shift(-1),
        "centred": price.rolling(3, center=True).mean(),
        "rounded": price.shift(-1).round(),
        "patchy": price.shift(-1).where(price.index % 2 == 0),
        "next_week": 2 * price.shift(-5),
        "gain": price.shift(-1) / price - 1,
        "rises": (price.shift(-1) > price).astype(float),
    }
    honest = {"yesterday": price.shift(1), "copy": price, "close": price - random.uniform(size=600)}
    assert set(find_leaks(split_rows(daily(price, **future, **honest), Split()))) == set(future)
    wave = np.arange(600) * 2 * np.pi / 24
    assert not find_leaks(split_rows(daily(np.sin(wave), cosine=np.cos(wave)), Split()))


def test_the_logarithm_needs_positive_values(daily):
    dataset = daily(np.arange(1, 101))
    with pytest.raises(UserError, match="falls to -4"):
        prepare(replace(dataset, targets=dataset.targets - 5), Split(), Normalize(method="log"))


def test_a_column_that_is_filled_in_after_the_outcome_is_caught():
    random = np.random.default_rng(3)
    left, amount = random.random(600) < 0.25, random.uniform(1, 99, 600)
    leaks = {
        "refund": np.where(left, amount, np.nan),
        "or_zero": np.where(left, amount, 0),
        "mostly": np.where(left & (amount > 20), amount, np.nan),
        "some_or_zero": np.where(left & (amount > 55), amount, 0),
        "reason": np.where(left & (amount > 50), np.where(amount > 75, "price", "moved"), "not given"),
        "next_bill": np.where(left, np.nan, amount),
    }
    honest = {"patchy": np.where(random.random(600) < 0.3 + 0.4 * left, amount, np.nan)}
    honest["years_prepaid"] = np.where(~left & (amount > 40), amount // 20, 0)
    assert set(find_leaks(split_rows(table(left, **leaks, **honest), Split()))) == set(leaks)
