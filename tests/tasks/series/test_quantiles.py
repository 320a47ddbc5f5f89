"""The blend that `add` writes, without pretrained weights, and its parts."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.windows import Windowing
from tensorrail.errors import UserError
from tensorrail.evaluation.metrics import METRICS, Truth
from tensorrail.models.backend import tf
from tensorrail.models.blending import blend_weights
from tensorrail.models.forecasters.gaps import without_freak
from tensorrail.models.forecasters.theta import theta
from tensorrail.settings.dataset import Split
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import parse_source
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.report import build_report
from tensorrail.tasks.series.defaults import ForecastingDefaults as Defaults
from tensorrail.tasks.series.quantiles import LEVELS, MIDDLE, mean_weights, pinball


@pytest.fixture(scope="module")
def by_default(trained, tmp_path_factory):
    def build(frame, horizon, **columns):
        frame.to_csv(path := tmp_path_factory.mktemp("series") / "data.csv", index=False)
        dataset = load_source(
            parse_source({"kind": "series", "path": str(path), "time": "t", "target": "y", **columns})
        )
        split = Defaults().split(dataset, horizon)
        _, sections = Defaults().settings(split_rows(dataset, Split(**split)), horizon, pretrained=False)
        built = trained(
            dataset, sections["model"], sections["train"] | {"steps": 300}, sections["window"], split
        )
        report = build_report(*built, Evaluate())
        return SimpleNamespace(
            frame=frame, model=built[0], built=built, report=report, forecast=report.forecast
        )

    return build


def grid(times, **keys):
    return pd.MultiIndex.from_product([*keys.values(), times], names=[*keys, "t"]).to_frame(index=False)


@pytest.fixture(scope="module")
def shops(by_default):
    """Sales double on offer, with noise of a tenth. Shop b is shut on Sundays, and its item 3 ends."""
    random, days = np.random.default_rng(0), pd.date_range("2021-01-04", periods=307)
    frame = grid(days, shop=["a", "b"], item=[1, 2, 3])
    frame["offer"] = random.choice(["no", "yes"], len(frame), p=[0.7, 0.3])
    frame["due"] = (
        100.0 * frame["item"] * (1 + (frame.offer == "yes")) * (1 + 0.5 * (frame.t.dt.day_of_week == 5))
    )
    frame["y"] = (frame.due * random.normal(1, 0.1, len(frame))).where(frame.t < days[300])
    gone = (frame.shop == "b") & (
        (frame.t.dt.day_of_week == 6) | ((frame["item"] == 3) & (frame.t > days[150]))
    )
    return by_default(frame[~gone], 7, group=["shop", "item"], known=["offer"])


def test_planned_offers_are_used_and_widen_the_interval(shops):
    both = shops.forecast.astype({"item": int}).merge(shops.frame)
    assert np.abs(both.forecast / both.due - 1).mean() < 0.07
    widths = ((both.upper_80 - both.lower_80) / both["item"]).groupby(both.offer).mean()
    assert widths["yes"] > 1.3 * widths["no"]


def test_the_report_has_members_scores_and_coverage(shops):
    metrics = shops.report.metrics
    members, test = metrics["members"], metrics["test"]
    assert members["global"]["weight"] > 0.85
    assert members["theta"]["validation_mae"] > 2 * members["global"]["validation_mae"]
    assert members["global"]["test_mae"] == pytest.approx(test["mae"], rel=0.1)
    assert 0.7 < test["coverage_80"] < 0.9 and 0.87 < test["coverage_95"] < 0.99
    assert test["quantile_loss"] < test["wape"] < 0.11 and abs(test["bias"]) < 0.03
    assert metrics["comparison"]["beats"] is True


def test_closed_days_are_zero_and_ended_series_are_left_out(shops):
    forecast = shops.forecast
    assert (forecast.shop + forecast["item"]).unique().tolist() == ["a1", "a2", "a3", "b1", "b2"]
    closed = (forecast.shop == "b") & (forecast.t.dt.day_of_week == 6)
    assert ((forecast.upper_95 == 0) == closed).all() and closed.sum() == 2
    pd.testing.assert_frame_equal(shops.model.predict(shops.frame), forecast)


def test_totals_and_errors_by_series(shops):
    totals, series, lines = (shops.report.tables[name] for name in ("totals", "series", "predictions"))
    overall = totals[totals.shop.isna() & totals["item"].isna()]
    assert overall.forecast.tolist() == pytest.approx(shops.forecast.groupby("t").forecast.sum().tolist())
    assert totals[totals.shop == "b"].forecast.sum() == pytest.approx(
        shops.forecast.query("shop == 'b'").forecast.sum()
    )
    assert series.iloc[0, :2].tolist() == ["a", "3"]
    largest = lines.query("shop == 'a' and item == '3'")
    assert series.mae.iloc[0] == pytest.approx((largest["median"] - largest.actual).abs().mean())
    assert (lines["median"] - lines.actual).abs().mean() == pytest.approx(shops.report.metrics["test"]["mae"])
    assert {"worst", "test", "forecast"} <= shops.report.plots.keys()


def test_the_report_forecasts_the_rows_of_a_plan_that_skips_steps_as_predict_does(by_default):
    days = pd.date_range("2024-01-01", periods=124).delete([5, 20, 33, 47, 80, 121])
    frame = pd.DataFrame({"t": days, "y": np.random.default_rng(0).normal(50, 5, 118), "offer": days.day % 2})
    frame.loc[115:, "y"] = np.nan
    built = by_default(frame, 3, known=["offer"])
    assert built.forecast["t"].tolist() == list(days[-3:])
    assert built.model.predict(frame)["forecast"].tolist() == pytest.approx(list(built.forecast["forecast"]))


def test_week_numbers_are_drawn_evenly_across_a_new_year(by_default):
    weeks = pd.date_range("2022-01-03", "2023-12-18", freq="W-MON").strftime("%G%V").astype(int)
    frame = pd.DataFrame({"t": weeks, "y": np.random.default_rng(0).normal(50, 5, len(weeks))})
    lines = by_default(frame, 3).report.plots["forecast"].axes[0].lines
    assert {gap for line in lines[:2] for gap in np.diff(line.get_xydata()[:, 0])} == {7}


def test_a_forecast_past_the_plan_is_refused(shops):
    with pytest.raises(UserError, match="future rows with 'offer' are needed for 9"):
        build_report(*shops.built, Evaluate(forecast_steps=9))


def test_no_later_target_changes_a_forecast(shops):
    model, dataset, windows = shops.built
    origin, values = windows.test[:1], dataset.values.copy()
    values[origin[0] + 1 :, 0] = 1e6
    changed = replace(dataset, values=values, targets=values[:, 0])
    assert (model.answer_cases(changed, origin) == model.answer_cases(dataset, origin)).all()


def test_sparse_demand_adds_up_while_its_median_is_zero(by_default):
    random, frame = (
        np.random.default_rng(1),
        grid(pd.date_range("2018-01-01", periods=40, freq="MS"), part=range(800)),
    )
    frame["y"] = (random.random(len(frame)) < 0.25) * (1 + random.poisson(1, len(frame)))
    forecast = by_default(frame, 6, group="part").forecast
    assert forecast.forecast.mean() == pytest.approx(0.5, rel=0.15)
    assert (forecast["median"] == 0).mean() > 0.95


def test_three_years_of_months_give_a_seasonal_forecast(by_default):
    year = np.array([12, 6, 7, 7, 8, 8, 9, 10, 10, 11, 12, 13])
    values = np.tile(year, 3) * np.random.default_rng(2).normal(1, 0.03, 36)
    built = by_default(
        pd.DataFrame({"t": pd.date_range("2020-01-01", periods=36, freq="MS"), "y": values}), 12
    )
    assert np.abs(built.forecast.forecast / year - 1).mean() < 0.05


def test_a_freak_value_or_a_zero_is_not_repeated_and_forecasts_go_past_the_horizon(by_default):
    days = np.arange(400)
    values = (200 + days) * np.where(days % 7 < 5, 1, 1.3) + np.random.default_rng(3).normal(0, 5, 400)
    built = by_default(pd.DataFrame({"t": pd.date_range("2021-01-04", periods=400), "y": values}), 7)
    for odd in (7000, 0):
        forecast = built.model.predict(built.frame.assign(y=np.where(days == 396, odd, values)))
        np.testing.assert_allclose(forecast.forecast, built.forecast.forecast, rtol=0.03)
    further = build_report(*built.built, Evaluate(forecast_steps=21))
    assert further.tables["steps"].step.tolist() == list(range(1, 22))
    pd.testing.assert_frame_equal(further.forecast[:7], built.forecast)
    widths = (further.forecast.upper_80 - further.forecast.lower_80).to_numpy()
    assert (widths[14:] > widths[:7]).all()


def test_a_day_that_is_planned_as_closed_is_zero_and_lowers_no_other(trained, tmp_path):
    frame = pd.DataFrame({"t": pd.date_range("2021-01-01", periods=204)})
    frame["open"] = [*(np.random.default_rng(5).random(200) < 0.7), True, False, True, True]
    frame["y"] = (frame.open * np.random.default_rng(6).normal(100, 2, 204))[:200]
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    source = parse_source(
        {"kind": "series", "path": str(path), "time": "t", "target": "y", "known": ["open"]}
    )
    model, *_ = trained(load_source(source), {"kind": "theta"}, {"steps": 1}, {"length": 60, "horizon": 4})
    assert model.predict(path).forecast.tolist() == pytest.approx([100, 0, 100, 100], rel=0.02)


def test_intervals_fit_the_hour_and_every_scored_forecast_is_listed(trained):
    usual = np.tile(np.where(np.arange(24) < 6, 10.0, 500), 700)
    values = usual * np.random.default_rng(7).lognormal(0, 0.2, len(usual))
    hours = pd.date_range("2021-01-01", periods=len(usual), freq="h").to_numpy()
    window = {"length": 240, "horizon": 24, "season": 24}
    built = trained(
        series_dataset({"y": values}, hours, time="t"),
        {"kind": "theta"},
        {"steps": 1},
        window,
        {"test": 4523},
    )
    report = build_report(*built, Evaluate())
    np.testing.assert_allclose(report.forecast.upper_95, usual[:24] * np.exp(1.96 * 0.2), rtol=0.25)
    assert len(report.tables["predictions"]) == 4500 * 24


def test_series_that_end_at_many_times_get_a_split_that_fits(tmp_path):
    quarters = pd.date_range("1970-01-01", periods=90, freq="QS")
    frame = pd.concat(
        pd.DataFrame({"id": end, "t": quarters[end - 24 : end], "y": range(24)}) for end in range(24, 90, 3)
    )
    frame.to_csv(tmp_path / "data.csv", index=False)
    source = {"kind": "series", "path": str(tmp_path / "data.csv"), "time": "t", "target": "y", "group": "id"}
    dataset = load_source(parse_source(source))
    dataset = split_rows(dataset, Split(**Defaults().split(dataset, 8)))
    windows = list_cases(dataset, Window(**Defaults().settings(dataset, 8, pretrained=False)[1]["window"]))
    assert min(len(np.unique(dataset.groups[rows])) for rows in (windows.validation, windows.test)) >= 5


def test_padded_origins_may_have_part_of_a_horizon(daily):
    windows = list_cases(
        split_rows(daily(np.arange(20)), Split(validation=4, test=8)), Window(horizon=4, padded=True)
    )
    assert (windows.train.tolist(), windows.validation.tolist()) == ([1, 2, 3, 4, 5, 6], [7, 8, 9])
    assert (windows.test.tolist(), windows.everything.tolist()) == ([11, 12, 13, 14, 15], list(range(1, 19)))


def test_a_sample_of_origins_is_fixed_and_counted(trained, daily):
    series = daily(np.random.default_rng(4).normal(size=1000))
    built = trained(series, {"kind": "theta"}, {"steps": 1}, {"horizon": 2, "origins": 30}, {"test": 201})
    first, again = (build_report(*built, Evaluate()) for _ in range(2))
    assert first.metrics == again.metrics and first.metrics["sample"] == {"scored": 30, "of": 200}
    assert len(first.tables["predictions"]) == 60


def test_theta_repeats_a_season_and_half_of_a_trend():
    def median(history, season):
        raw = np.append(history, [np.nan] * 4)[None, :, None]
        return theta(tf.constant(raw), Windowing(length=len(history), horizon=4, season=season))[0, :, MIDDLE]

    np.testing.assert_allclose(median([np.nan] * 5 + [2, 8, 4] * 5, season=3), [2, 8, 4, 2])
    np.testing.assert_allclose(median(np.arange(0.0, 100, 2), season=1), [99, 100, 101, 102], atol=0.01)


def test_peaks_that_recur_or_stand_among_zeros_are_no_freaks():
    usual = 10 + np.sin(np.arange(30.0))
    histories = np.array([usual, usual, 0 * usual])
    histories[:, 5], histories[1, 20] = 500, 400
    assert np.argwhere(np.isnan(without_freak(tf.constant(histories), 1))).tolist() == [[0, 5]]


def test_two_freaks_in_a_row_are_both_gaps():
    history = np.tile(np.arange(10.0, 17), 8)[None] + np.sin(np.arange(56))
    history[0, -2:] = 400, 500
    assert np.flatnonzero(np.isnan(without_freak(tf.constant(history), 7))).tolist() == [54, 55]


def test_an_export_is_zero_on_a_weekday_that_has_had_no_row_of_late(trained, tmp_path):
    days = pd.date_range("2024-01-01", periods=200)
    values = np.random.default_rng(0).normal(100, 2, 200)
    values[(days.day_of_week == 6) & (days > days[100])] = np.nan
    pd.DataFrame({"t": days, "y": values}).dropna().to_csv(path := tmp_path / "data.csv", index=False)
    source = parse_source({"kind": "series", "path": str(path), "time": "t", "target": "y"})
    dataset = load_source(source)
    model, *_ = trained(dataset, {"kind": "theta"}, {"steps": 1}, {"length": 60, "horizon": 7})
    model.export(tmp_path / "export")
    exported = tf.saved_model.load(str(tmp_path / "export"))
    answer = exported.predict({"y": [[*values[-60:], *[np.nan] * 7]]})["prediction"][0, :, 0]
    assert answer.numpy().tolist() == pytest.approx([100, 100, 0, 100, 100, 100, 100], rel=0.03)


def test_an_export_of_working_days_finds_a_closed_monday_and_refuses_weekends(trained, tmp_path):
    days = pd.bdate_range("2024-01-01", periods=205)
    frame = grid(days[:200], shop=["a", "b"])
    frame["y"] = 100.0 + 20 * frame.t.dt.day_of_week
    frame.loc[(frame.shop == "b") & (frame.t.dt.day_of_week == 0), "y"] = np.nan
    frame.dropna().to_csv(path := tmp_path / "data.csv", index=False)
    dataset = load_source(
        parse_source({"kind": "series", "path": str(path), "time": "t", "target": "y", "group": "shop"})
    )
    model, *_ = trained(
        dataset, {"kind": "theta"}, {"steps": 1}, {"length": 60, "horizon": 5, "calendar": True}
    )
    model.export(tmp_path / "export")
    exported, values = tf.saved_model.load(str(tmp_path / "export")), [*frame.y[-60:], *[np.nan] * 5]

    def forecast(times):
        return exported.predict({"y": [values], "t": [as_numbers(times.to_numpy()).tolist()]})["forecast"][0]

    assert forecast(days[-65:])[0] == 0
    np.testing.assert_allclose(forecast(days[-65:]), model.predict(path).forecast[5:], rtol=1e-6)
    with pytest.raises(tf.errors.InvalidArgumentError, match="such as weekends"):
        forecast(pd.date_range(end=days[-1], periods=65))


def test_a_refit_keeps_half_of_the_correction_of_its_mean(trained):
    dataset = series_dataset({"y": np.random.default_rng(0).exponential(1, 200)}, np.arange(200.0), time="t")
    model, *_ = trained(
        dataset, {"kind": "global"}, {"steps": 20, "refit": True}, {"length": 20, "horizon": 2}
    )
    assert model.final.card.calibration.skew**2 == pytest.approx(model.card.calibration.skew) != 1


def test_the_mean_of_quantiles():
    assert (5 + 2 * ndtri(LEVELS)) @ mean_weights() == pytest.approx(5)
    assert -np.log(1 - LEVELS) @ mean_weights() == pytest.approx(1, rel=0.015)  # An exponential's.


def test_scores_against_values_worked_by_hand():
    truth, predicted = Truth(np.array([[10, 30, np.nan]])), np.array([[16.0, 28, 99]])
    assert [METRICS[name].score(truth, predicted) for name in ("wape", "bias")] == pytest.approx([0.2, 0.1])
    assert pinball(np.array(10.0), np.array([6.0, 12]), np.array([0.1, 0.9])) == pytest.approx(0.4 + 0.2)


def test_weights_leave_equal_only_for_a_plain_gain():
    def weights(*errors):
        return blend_weights([np.array([each]) for each in errors], lambda blend: blend.item(), pull=0.1)

    assert weights(1.0, 1.002) == [0.5, 0.5]
    assert weights(1.0, 1.1) == [0.75, 0.25]
    assert weights(1.0, 3.0) == [1, 0]
