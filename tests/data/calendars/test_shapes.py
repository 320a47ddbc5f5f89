"""Calendars whose steps are not equal, or whose times are written in a form of their own."""

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.calendars.calendar import Calendar, as_numbers
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.calendars.public_holidays import holiday_columns
from tensorrail.errors import UserError


def following(times, steps):
    calendar = Calendar.model_validate_json(infer_calendar(np.asarray(times)).model_dump_json())
    return calendar.spell(calendar.future(calendar.read(np.asarray(times))[-1:], steps)[0])


def days(times):
    return list(pd.DatetimeIndex(times).strftime("%Y-%m-%d"))


@pytest.mark.parametrize("frequency", ["SMS", "SME", "SMS-16", "WOM-3FRI", "LWOM-SAT", "2W-FRI"])
def test_days_of_the_month_continue(frequency):
    times = pd.date_range("2018-01-01", periods=70, freq=frequency)
    assert following(times[:50].delete(7), 20) == days(times[50:])


def test_a_missing_half_month_is_one_gap():
    times = pd.date_range("2018-01-01", periods=30, freq="SMS").delete(4).to_numpy()
    calendar = infer_calendar(times)
    assert (calendar.description, calendar.seasons) == ("twice a month", [24])
    assert np.flatnonzero(calendar.gaps(times)).tolist() == [3]


def test_four_four_five_periods_keep_their_pattern():
    times = np.datetime64("2018-12-29") + (7 * np.cumsum([4, 4, 5] * 20)).astype("m8[D]")
    assert following(times, 3) == ["2024-01-20", "2024-02-17", "2024-03-23"]
    assert infer_calendar(times).seasons == [12]


def test_a_retail_year_gets_its_53rd_week():
    ends = pd.date_range("2011-01-01", "2025-03-01", freq=pd.offsets.FY5253(weekday=5, startingMonth=1))
    weeks = pd.to_timedelta(7 * np.cumsum([0, 4, 5, 4, 4, 5, 4, 4, 5, 4, 4, 5]), "D")
    times = [end + later for end in ends for later in weeks]
    assert "2024-02-03" in days(times[140:170])
    assert following(pd.DatetimeIndex(times[:140]), 30) == days(times[140:170])


def test_year_weeks_turn_with_the_iso_year():
    weeks = pd.date_range("2019-01-07", "2023-12-18", freq="W-MON").strftime("%G%V").to_numpy(float)
    calendar = infer_calendar(weeks)
    assert not calendar.gaps(calendar.read(weeks)).any()
    assert following(weeks, 2) == ["202352", "202401"]
    assert following(weeks[weeks <= 202052], 2) == ["202053", "202101"]
    with pytest.raises(UserError, match="202353 is no ISO week"):
        infer_calendar(np.append(weeks, 202353))


@pytest.mark.parametrize("zone", ["Europe/London", "Europe/Berlin", "America/New_York", "Australia/Sydney"])
def test_local_midnights_in_utc_are_the_local_days(zone):
    times = pd.bdate_range("2023-01-02", "2024-07-10", tz=zone).tz_convert(None)
    assert following(times, 3) == ["2024-07-11", "2024-07-12", "2024-07-15"]


def test_times_with_an_offset_keep_their_shape():
    shown = Calendar(unit="second", step=3600, offsets=(3600, 7200)).show(
        np.array([[0.0, 3600], [3600, 7200]])
    )
    assert shown.shape == (2, 2)
    assert shown[1, 0].isoformat() == "1970-01-01T02:00:00+02:00"


def test_a_late_close_is_no_midnight():
    times = (pd.bdate_range("2023-01-02", "2024-01-10") + pd.Timedelta(hours=17)).tz_localize(
        "America/New_York"
    )
    assert infer_calendar(times.tz_convert(None).to_numpy()).to_midnight is None


@pytest.mark.parametrize(
    ("frequency", "time", "country", "counts"),
    [
        ("D", "2024-03-28", "DE", [0, 1, 0]),  # The day before Good Friday.
        ("h", "2024-07-04 13:00", "us", [1, 0, 0]),
        ("D", "2024-01-06", "DE-BY", [1, 0, 0]),
        ("D", "2024-01-06", "DE", [0, 0, 0]),
        ("W-MON", "2024-12-23", "DE", [2, 1, 0]),
        ("MS", "2024-12-01", "DE", [2, 1, 0]),
        ("ME", "2024-12-31", "DE", [2, 1, 0]),
    ],
)
def test_public_holidays_are_counted_in_a_step_and_its_neighbours(frequency, time, country, counts):
    times = pd.date_range(end=time, periods=30, freq=frequency).to_numpy()
    assert holiday_columns(country, infer_calendar(times), as_numbers(times))[-1].tolist() == counts


@pytest.mark.parametrize(("country", "message"), [("XX", "ISO code"), ("DE-XX", "its regions are BB, BE")])
def test_an_unknown_country_is_refused(country, message):
    with pytest.raises(UserError, match=message):
        holiday_columns(country, Calendar(unit="second", step=86_400), np.zeros(1))
