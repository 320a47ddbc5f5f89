import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.sources.columns import series_dataset


def following(times, steps):
    calendar = infer_calendar(times.to_numpy())
    return pd.DatetimeIndex(calendar.show(calendar.future(as_numbers(times.to_numpy()[-1:]), steps)[0]))


@given(
    frequency=st.sampled_from(
        ["15min", "h", "D", "B", "W-MON", "MS", "ME", "BME", "BMS", "QS", "QE", "YS", "YE", "bh"]
    ),
    start=st.dates(pd.Timestamp("1950-01-01").date(), pd.Timestamp("2030-01-01").date()),
)
def test_the_future_continues_the_series_own_calendar(frequency, start):
    times = pd.date_range(start, periods=140, freq=frequency)
    assert list(following(times[:120], 20)) == list(times[120:])


def test_trading_days_skip_the_holidays_of_earlier_years():
    days = pd.bdate_range("2012-01-01", "2018-12-31")
    new_year, third_monday = (days.day == 1), (days.day_of_week == 0) & days.day.isin(range(15, 22))
    future = following(days[~((days.month == 1) & (new_year | third_monday))], 15)
    assert future[0] == pd.Timestamp("2019-01-02")
    assert set(pd.bdate_range("2019-01-02", future[-1])) - set(future) == {pd.Timestamp("2019-01-21")}


@pytest.mark.parametrize(
    ("frequency", "description", "seasons"),
    [
        ("h", "hourly", [24, 168, 8766]),
        ("B", "trading days", [5, 261]),
        ("ME", "month ends", [12]),
        ("YS", "yearly", []),
    ],
)
def test_descriptions_and_seasons(frequency, description, seasons):
    calendar = infer_calendar(pd.date_range("2000-01-01", periods=200, freq=frequency).to_numpy())
    assert (calendar.description, calendar.seasons) == (description, seasons)


def test_a_gap_gets_empty_rows_and_is_never_filled():
    months = pd.date_range("2020-01-31", periods=12, freq="ME")
    dataset = series_dataset({"y": np.arange(10.0)}, months.delete([4, 5]).to_numpy(), time="month")
    assert np.flatnonzero(np.isnan(dataset.targets)).tolist() == [4, 5]
    assert list(dataset.schema.calendar.show(dataset.times)) == list(months)


@pytest.mark.parametrize("weekly", [True, False])
def test_a_closed_day_keeps_its_place_only_where_values_follow_the_week(weekly):
    days = pd.bdate_range("2020-01-06", periods=200)
    values = np.random.default_rng(0).normal(size=200).cumsum() + weekly * 10.0 * days.day_of_week
    dataset = series_dataset({"y": np.delete(values, [9, 10])}, days.delete([9, 10]).to_numpy(), time="day")
    assert list(dataset.schema.calendar.show(dataset.times)) == list(days if weekly else days.delete([9, 10]))


def test_a_day_is_open_if_one_series_uses_it_or_it_is_used_of_late():
    week, whole = pd.bdate_range("2020-01-06", periods=500), pd.date_range("2021-12-06", periods=90)
    assert not infer_calendar(week.append(whole).to_numpy()).closed
    groups = np.repeat(np.arange(8), [90] + [500] * 7)
    assert not infer_calendar(np.concatenate([whole - pd.Timedelta(days=700), *[week] * 7]), groups).closed


def test_every_four_weeks_is_not_monthly():
    times = pd.date_range("2020-01-30", periods=12, freq="28D")
    assert list(following(times[:10], 2)) == list(times[10:])
