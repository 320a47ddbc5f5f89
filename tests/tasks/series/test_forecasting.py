from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.sources.columns import series_dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Split
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.report import build_report
from tensorrail.tasks.series import intervals, naive

LINEAR = {"kind": "linear", "initializer": "normal", "initial_deviation": 0.001}
TRAIN = {"learning_rate": 0.01, "schedule": "cosine", "steps": 300, "batch_size": 64, "l1": 0.003}


@pytest.fixture(scope="module")
def shops(trained):
    """Three series with gaps, features and a calendar. The second is shorter than the window."""
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=200).to_numpy()
    times = np.concatenate([np.delete(days, [30, 31, 180]), days[-12:], days])
    sales = 500 + random.normal(size=len(times)).cumsum()
    columns = {
        "sales": sales,
        "low": sales - random.uniform(size=len(times)),
        "rain": random.normal(size=len(times)),
    }
    names = pd.Series(["a"] * 197 + ["b"] * 12 + ["c"] * 200)
    window = {"length": 16, "horizon": 3, "season": 7, "calendar": True}
    dataset = series_dataset(columns, times, names, time="day", group="shop")
    return trained(dataset, {"kind": "dense", "units": [8]}, TRAIN, window)


def everything_said_at(model, dataset, origin):
    origins, window = np.array([origin]), model.card.windowing
    forecast = model.encoding.predict(model.answer, dataset, origins, steps=8)
    band = intervals.bands(
        dataset, origins, forecast, intervals.volatility(dataset, window, origins), [1.0] * 8
    )
    return np.concatenate([forecast, *band, *naive.forecasts(dataset, origins, 8, window.season).values()])


@given(position=st.integers(0, 400), seed=st.integers(0, 99))
def test_no_later_row_and_no_other_series_changes_a_forecast(shops, position, seed):
    model, dataset, _ = shops
    origin = np.flatnonzero(~np.isnan(dataset.targets))[position]
    changed = (np.arange(len(dataset.values)) > origin) | (dataset.groups != dataset.groups[origin])
    noise = np.random.default_rng(seed).normal(0, 1000, dataset.values.shape)
    values = np.where(changed[:, None], noise, dataset.values)
    other = replace(dataset, values=values, targets=values[:, 0], times=dataset.times + 86_400 * changed)
    before = everything_said_at(model, dataset, origin)
    assert np.isfinite(before).all()
    np.testing.assert_allclose(everything_said_at(model, other, origin), before, rtol=1e-9)


def test_each_series_is_forecast_from_its_own_end(shops):
    report = build_report(*shops, Evaluate(forecast_steps=5))
    forecast = report.forecast
    assert forecast.shop.tolist() == [*"aaaaa", *"bbbbb", *"ccccc"]
    assert forecast.day.tolist() == list(pd.date_range("2020-07-19", periods=5)) * 3
    assert (np.diff(forecast[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]]) >= 0).all()
    assert report.tables["steps"].step.tolist() == [1, 2, 3, 4, 5]


def test_the_plot_of_the_test_span_has_the_values_between_its_forecasts(trained):
    days = np.delete(np.arange(200), [183, 184, 185, 186, 187])
    dataset = series_dataset(
        {"y": np.sin(days)}, np.datetime64("2020-01-01", "us") + days * np.timedelta64(1, "D"), time="day"
    )
    built = trained(dataset, LINEAR, TRAIN | {"steps": 5}, {"length": 10, "horizon": 4})
    shown = build_report(*built, Evaluate()).plots["test"].axes[0].lines[0].get_ydata()
    np.testing.assert_array_equal(shown, built[1].targets[-len(shown) :])


def test_a_random_walk_earns_no_claim_of_skill(trained, daily):
    walk = daily(np.random.default_rng(3).normal(size=2000).cumsum())
    metrics = build_report(*trained(walk, LINEAR, TRAIN, {"length": 10, "horizon": 5}), Evaluate()).metrics
    assert metrics["comparison"]["verdict"] != "beats the baseline"
    assert metrics["test"]["mae"] < 1.03 * metrics["baseline"]["mae"]


def test_a_stationary_series_is_learned_and_covered_as_promised(trained, daily):
    values = np.convolve(np.random.default_rng(4).normal(size=6000), 0.8 ** np.arange(20), "valid")
    metrics = build_report(*trained(daily(values), LINEAR, TRAIN, {"horizon": 3}), Evaluate()).metrics
    assert metrics["comparison"]["verdict"] == "beats the baseline"
    assert 0.75 < metrics["test"]["coverage_80"] < 0.85
    assert 0.92 < metrics["test"]["coverage_95"] < 0.98


@pytest.mark.parametrize("flat", [slice(100, 270), slice(None)])
def test_negative_values_and_constant_stretches_work(trained, daily, flat):
    values = np.random.default_rng(5).normal(size=300).cumsum() - 3
    values[flat] = values[100]
    report = build_report(*trained(daily(values), LINEAR, TRAIN, {"length": 10}), Evaluate(forecast_steps=3))
    assert np.isfinite(report.forecast.iloc[:, 1:].to_numpy()).all()
    assert report.metrics["test"]["mae"] <= 1.1 * report.metrics["baseline"]["mae"]


def test_a_refit_changes_the_forecast_and_not_the_scores(trained, daily):
    series = daily(np.sin(np.arange(300)) + np.random.default_rng(6).normal(0, 0.3, 300))
    plain, refit = (
        build_report(
            *trained(series, LINEAR, TRAIN | {"refit": on, "patience": 5}, {"length": 10}), Evaluate()
        )
        for on in (False, True)
    )
    assert refit.metrics == plain.metrics
    assert 0 < abs(refit.forecast.forecast[0] - plain.forecast.forecast[0]) < 0.3


def test_origins_keep_each_horizon_inside_one_part_and_short_series_are_named(daily):
    dataset = split_rows(daily(np.arange(30)), Split(validation=5, test=5))
    windows = list_cases(dataset, Window(length=4, horizon=3))
    assert (windows.train.tolist(), windows.validation.tolist()) == (list(range(3, 17)), [19, 20, 21])
    assert windows.test.tolist() == [24, 25, 26]
    with pytest.raises(UserError, match="too short for its window: it has 20 training rows, and needs 21"):
        list_cases(dataset, Window(length=20))
    with pytest.raises(UserError, match="5 validation rows, and needs 6"):
        list_cases(dataset, Window(length=4, horizon=6))


def test_sparse_counts_stay_positive_and_have_a_constant_as_their_baseline(trained, daily):
    counts = daily(np.random.default_rng(7).poisson(0.3, 3000))
    report = build_report(*trained(counts, LINEAR, TRAIN, {"length": 10, "horizon": 3}), Evaluate())
    assert report.tables["predictions"].forecast.min() >= 0 and report.forecast.lower_95.min() >= 0
    assert report.metrics["baseline"]["rule"] == "median"
    assert report.metrics["comparison"]["beats"] is False


def test_a_series_with_no_history_of_change_still_gets_an_interval(shops):
    model, dataset, _ = shops
    first_row = np.flatnonzero(dataset.groups == 1)[:1]
    volatility = intervals.volatility(dataset, model.card.windowing, first_row)
    assert volatility.item() == pytest.approx(0.8, rel=0.2)  # A unit normal's mean size is 0.8.


def test_compiled_batches_are_the_plain_ones(shops):
    from tensorrail.models.backend import tf
    from tensorrail.tasks.series.encoding import WORTH_COMPILING

    model, dataset, windows = shops
    cases = model.encoding.cases(dataset, windows.everything)
    many = tf.range(WORTH_COMPILING // 8) % cases.count
    for compiled, plain in zip(cases.batch(many), cases.batch(many[: cases.count]), strict=True):
        np.testing.assert_allclose(compiled[: cases.count], plain, rtol=1e-5, atol=1e-6)
