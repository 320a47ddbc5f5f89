"""Codes for a missing value, and the century of two-digit years."""

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import read_table
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.params import parse_source
from tensorrail.settings.reading import Reading


@pytest.mark.parametrize(
    ("low", "high", "extra", "codes"),
    [
        (-20, 40, [-99, -999.9], ["x=-999.9", "x=-99"]),
        (0, 50_000, [-9999], ["x=-9999"]),
        (18, 90, [999, 999], ["x=999"]),
        (-80, 500, [-99], []),
        (0, 500, [99, -99], []),
        (5, 600, [999], []),
    ],
)
def test_a_code_far_from_the_other_values_is_missing(low, high, extra, codes):
    values = [*np.linspace(low, high, 20), *extra]
    table = read_table(pd.DataFrame({"x": values}), Reading())
    assert table.reading.missing == codes
    np.testing.assert_equal(table.frame.x.to_numpy()[20:], [np.nan] * len(extra) if codes else extra)
    assert read_table(pd.DataFrame({"x": values}), Reading(missing=["x=none"])).frame.x.tolist() == values


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("unit_price", [*range(5, 60), 999]),
        ("tag", [*np.arange(5, 100, 5) - 0.01, 999.99]),
        ("visits", [*np.geomspace(1, 200, 30).round(), 999]),
        ("Balance", [*range(0, 5000, 100), -99]),
        ("profit", [*range(10, 60), -99]),
        ("sales", [*range(5, 600, 10), 999, -999]),
        ("CustomerID", [*range(1, 50), 999]),
        ("patient", [*range(1, 50), 999, 999]),
        ("store", [*range(1, 20), 999]),
    ],
)
def test_a_price_a_loss_a_peak_and_an_id_are_real(name, values):
    assert read_table(pd.DataFrame({name: values}), Reading()).frame[name].tolist() == values


def test_columns_with_like_names_keep_their_own_settings(saved):
    path = saved("Customer Id,CustomerID,T,t,a=b\n1,1,0,0,0\n2,2,1,1,1\n")
    frame = read_table(path, Reading(missing=["T=0", "a=b=1"], text_columns=["CustomerID"])).frame
    assert frame.isna().sum().tolist() == [0, 0, 1, 0, 1]
    assert frame.iloc[0, :2].tolist() == [1, "1"]


def test_a_target_s_only_negative_value_must_be_settled(saved):
    path = saved("t,y\n" + "".join(f"{t},{-99 if t == 5 else t * 70}\n" for t in range(30)))
    with pytest.raises(UserError, match=r"'y', line 7: '-99' is below 0.*'y=-99'.*'y=none'"):
        read_series(path, Reading(), "t", "y")


@pytest.mark.parametrize(("low", "rows"), [(-200, 21), (0, 20)])
def test_training_settles_a_code_in_a_new_history(low, rows):
    frame = pd.DataFrame({"t": range(21), "y": [*range(20), -99]})
    assert len(read_series(frame, Reading(), "t", "y", ranges={"y": (low, 50)}).frame) == rows


def test_a_mark_may_be_for_one_column(saved):
    table = read_table(saved("a,b,c\n0,0,x\n1,<=1,y\n2,3,x\n"), Reading(missing=["A=0", "b=<=1", "c=y"]))
    assert table.frame.isna().sum().tolist() == [1, 1, 1] and table.frame.b.iloc[0] == 0


@pytest.mark.parametrize("kind", [{"kind": "series", "time": "t"}, {"kind": "table", "features": ["t"]}])
def test_a_target_of_999_must_be_settled(saved, kind):
    path = saved("t,y\n" + "".join(f"{t},{999 if t == 5 else t / 2}\n" for t in range(30)))
    source = {"path": str(path), "target": "y", **kind}
    with pytest.raises(UserError, match=r"'y', line 7: '999' is far above .*'y=999'.*'y=none'"):
        load_source(parse_source(source))
    for entry, largest in (("y=999", 14.5), ("y=none", 999)):
        assert np.nanmax(load_source(parse_source(source | {"missing": [entry]})).targets) == largest


def dated(name, years):
    return pd.DataFrame({name: [f"3/25/{year % 100:02}" for year in years], "y": 1.0})


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("DOB", range(1930, 2006)),
        ("born", range(1921, 1960)),
        ("signed", range(1940, 2020, 3)),
        ("due", range(2020, 2041)),
        ("signed", [1950, 1995, 2010, 2024]),
    ],
)
def test_two_digit_years_stay_together(name, years):
    table = read_table(dated(name, years), Reading(date_order="month_first"))
    assert table.frame[name].dt.year.tolist() == list(years)
    alone = read_table(dated(name, years[:1]), table.reading)
    assert alone.frame[name].dt.year.tolist() == [years[0]]


def test_a_series_is_of_the_past():
    assert read_series(dated("t", range(1900, 1991)), Reading(), "t", "y").frame.t.dt.year.iloc[0] == 1900


@pytest.mark.parametrize(("name", "years"), [("due", range(2024, 2055)), ("born", range(1925, 2025))])
def test_a_century_in_doubt_is_asked_for(name, years):
    frame = dated(name, years)
    with pytest.raises(UserError, match="century is in doubt; set `first_year`"):
        read_table(frame, Reading(date_order="month_first"))
    for entry in (years[0], f"{name}={years[0]}"):
        table = read_table(frame, Reading(date_order="month_first", first_year=[entry]))
        assert table.frame[name].dt.year.tolist() == list(years)


def test_no_one_is_born_in_the_future():
    with pytest.raises(UserError, match="'3/25/44' would be in 2044; set `first_year`"):
        read_table(dated("born", [1944]), Reading())
