"""From a newer file to a forecast, for data with keys, plans, offsets and week numbers."""

import io

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.reading.writing import write_csv
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.dataset import SeriesSource

WINDOW = {"length": 14, "horizon": 3, "padded": True}


@pytest.fixture(scope="module")
def model_of(trained, tmp_path_factory):
    def make(frame, **settings):
        frame.to_csv(path := tmp_path_factory.mktemp("data") / "data.csv", index=False)
        source = SeriesSource(kind="series", path=str(path), time="time", target="y", **settings)
        dataset = load_source(source, note=lambda _: None)
        return trained(dataset, {"kind": "global"}, {"learning_rate": 0.01, "steps": 5}, WINDOW)[0]

    return make


def series(times, **columns):
    return pd.DataFrame({"time": times, "y": np.random.default_rng(0).normal(50, 5, len(times)), **columns})


@pytest.fixture(scope="module")
def sales():
    days = pd.date_range("2024-01-01", periods=103)
    frame = pd.concat([series(days, shop=shop, item="007", promo=days.day % 2) for shop in "ab"])
    frame["event"] = np.where(frame["time"].dt.day_of_week == 0, "fair", "none")
    return frame.assign(y=frame["y"].where(frame["time"] < days[100])).reset_index(drop=True)


@pytest.fixture(scope="module")
def planner(model_of, sales):
    return model_of(sales, group=["shop", "item"], known=["promo", "event"], country="US")


def test_a_plan_in_the_file_or_beside_it_gives_the_same_forecast(planner, sales, tmp_path):
    forecast = planner.predict(sales)
    assert forecast["time"].dt.strftime("%m-%d").tolist() == ["04-10", "04-11", "04-12"] * 2
    assert forecast[["shop", "item"]].drop_duplicates().to_numpy().tolist() == [["a", "007"], ["b", "007"]]
    sales[sales["y"].isna()].drop(columns="y")[::-1].to_csv(tmp_path / "plan.csv", index=False)
    pd.testing.assert_frame_equal(planner.predict(sales.dropna(), future=tmp_path / "plan.csv"), forecast)


def test_a_plan_may_be_blank_past_the_horizon(planner, sales):
    later = sales[:60].assign(time=sales["time"] + pd.Timedelta(days=103), y=np.nan, promo=np.nan)
    assert planner.predict(pd.concat([sales, later])).equals(planner.predict(sales))


def test_a_closed_day_is_zero_and_an_ended_series_is_left_out(planner, sales):
    sundays = (sales["shop"] == "a") & (sales["time"].dt.day_of_week == 6)
    frame = sales.assign(y=sales["y"].where(sales["time"] < "2024-04-06"))[~sundays]
    forecast = planner.predict(pd.concat([frame, sales[:20].assign(shop="gone")]))
    assert forecast["shop"].tolist() == [*"aaabbb"]
    assert (forecast["forecast"] == 0).tolist() == [False, True, False, False, False, False]


def test_a_short_plan_is_refused_with_the_rows_that_it_lacks(planner, sales):
    with pytest.raises(UserError, match=r"'promo', 'event' .* 'b / 007' lacks 1 \(2024-04-12\)"):
        planner.predict(sales[:-1])
    with pytest.raises(UserError, match="'a / 007' lacks 3"):
        planner.predict(sales.assign(event=sales["event"].where(sales["y"].notna())))


def test_a_plan_that_skips_steps_as_its_history_does_is_answered_row_for_row(planner):
    days = pd.date_range("2024-01-01", periods=64).delete([5, 20, 33, 47, 61])
    frame = series(days, shop="a", item="007", promo=1, event="none")
    frame.loc[56:, "y"] = np.nan
    assert planner.predict(frame)["time"].tolist() == list(days[-3:])


def test_a_plan_at_irregular_times_is_answered_at_those_times(model_of):
    seconds = np.random.default_rng(0).integers(1000, 90_000, 103).cumsum()
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")
    frame = series(times, load=seconds % 5)
    frame.loc[100:, "y"] = np.nan
    assert model_of(frame, known=["load"]).predict(frame)["time"].tolist() == list(times[-3:])


def test_a_feature_step_adds_past_columns_beside_the_known_ones(model_of, sales, tmp_path, monkeypatch):
    (tmp_path / "custom").mkdir()
    code = "def transform(frame):\n    return frame.assign(lift=frame.y.shift(7) * frame.promo)\n"
    (tmp_path / "custom/features.py").write_text(code)
    monkeypatch.setattr("tensorrail.data.sources.frames.root", lambda: tmp_path)
    model = model_of(sales, group=["shop", "item"], known=["promo"], transform="custom/features.py")
    assert model.schema.input_names == ["y", "lift", "promo"]
    assert model.predict(sales)["forecast"].notna().sum() == 6


def test_files_from_summer_and_from_all_year_give_the_same_instants(model_of):
    frame = series(pd.date_range("2024-03-25", "2024-04-05 23:00", freq="h", tz="Europe/Berlin"))
    model = model_of(frame)
    frame["time"] = frame["time"].map(pd.Timestamp.isoformat)
    for rows in (frame, frame[-110:]):
        write_csv(model.predict(rows), text := io.StringIO())
        assert text.getvalue().splitlines()[1].startswith("2024-04-06T00:00:00+02:00,")


def test_a_plan_without_offsets_goes_on_from_the_local_clock(model_of):
    hours = pd.date_range("2024-03-25", "2024-04-05 23:00", freq="h", tz="Europe/Berlin")
    frame = series(hours, load=hours.hour)
    model, plan = model_of(frame, known=["load"]), frame[-3:].assign(time=hours[-3:].tz_localize(None))
    assert model.predict(frame[:-3], future=plan)["time"].tolist() == list(hours[-3:])


def test_week_numbers_come_back_as_week_numbers(model_of):
    weeks = pd.date_range("2021-01-04", "2023-12-18", freq="W-MON").strftime("%G%V").astype(int)
    model = model_of(series(weeks))
    assert model.predict(series(weeks))["time"].tolist() == [202352, 202401, 202402]
    assert model.predict(series(range(202401, 202409)))["time"].tolist() == [202409, 202410, 202411]


def test_a_log_is_summed_at_prediction_as_in_training(model_of):
    hours = np.sort(np.random.default_rng(0).choice(2400, 150))
    log = series(pd.Timestamp("2024-01-01") + pd.to_timedelta(np.append(hours, 2399), "h"))
    assert model_of(log, every="day").predict(log)["time"][0] == pd.Timestamp("2024-04-10")


def test_the_export_of_a_point_model_is_zero_on_a_closed_weekday(trained, tmp_path):
    from tensorrail.models.backend import tf

    frame = series(days := pd.date_range("2024-01-01", periods=200))
    frame.loc[(days.day_of_week == 6) & (days > days[100]), "y"] = np.nan
    frame.dropna().to_csv(path := tmp_path / "data.csv", index=False)
    dataset = load_source(
        SeriesSource(kind="series", path=str(path), time="time", target="y"), note=lambda _: None
    )
    model = trained(dataset, {"kind": "linear"}, {"steps": 5}, {"length": 10, "horizon": 7})[0]
    model.export(tmp_path / "export")
    exported = tf.saved_model.load(str(tmp_path / "export"))
    outputs = exported.predict({"y": [frame["y"].tolist()]})
    assert outputs["prediction"][0, 2] == 0
    np.testing.assert_allclose(outputs["forecast"][0], model.predict(path)["forecast"], rtol=1e-6)
