"""A pandas frame in place of a file."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import header, read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

DAYS = ["2020-01-01", "2020-02-01"]


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (pd.array([1, None], "Int64"), "f", ["1", ""]),
        (pd.array([0.1, None], "Float32"), "f", ["0.1", ""]),
        (pd.array([1, None], "int64[pyarrow]"), "f", ["1", ""]),
        (pd.array([True, None], "boolean"), "O", ["True", ""]),
        (pd.array(["a", None], "string"), "O", ["a", ""]),
        (pd.Categorical(["a", None]), "O", ["a", ""]),
        (pd.Categorical([2, None]), "f", ["2", ""]),
        (pd.cut([1, 9], [0, 5, 10]).rename_categories(["low", "high"]), "O", ["low", "high"]),
        (pd.cut([1, 9], [0, 5, 10]), "O", ['"(0, 5]"', '"(5, 10]"']),
        ([1.5, "2.5"], "f", ["1.5", "2.5"]),
        ([True, "maybe"], "O", ["True", "maybe"]),
        ([None, None], "f", ["", ""]),
        ([Decimal("1.5"), None], "f", ["1.5", ""]),
        ([10**20, 1], "O", [str(10**20), "1"]),
        (["1,5 kg", "2 kg"], "f", ["1.5", "2"]),
        ([date(2020, 1, 1), None], "M", [DAYS[0], ""]),
        (pd.PeriodIndex([DAYS[0], None], freq="M"), "M", [DAYS[0], ""]),
        (pd.DatetimeIndex(DAYS, tz="Asia/Tokyo"), "M", DAYS),
    ],
)
def test_reads_a_column_of_any_type(as_csv, values, kind, cells):
    table = read_table(pd.DataFrame({"x": values, 7: [0, 0]}), Reading())
    assert as_csv(table).splitlines() == ["x,7", *(f"{cell},0" for cell in cells)]
    assert table.frame["x"].dtype.kind == kind


def test_keeps_every_row_in_its_place_and_leaves_the_frame_alone():
    frame = pd.DataFrame({"name": ["a", None, "Total", None], "x": [1, np.nan, np.inf, np.nan]}, [9, 3, 3, 0])
    before = frame.copy()
    found = read_table(frame, Reading()).frame
    assert (list(found.index), list(found.columns)) == ([1, 2, 3, 4], ["name", "x"])
    found.loc[1, "x"] = 5
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.Index(["a", "b"]), []),
        (pd.RangeIndex(2, name="step"), ["step"]),
        (pd.DatetimeIndex(DAYS), ["Unnamed: 1"]),
        (pd.PeriodIndex(DAYS, freq="M"), ["Unnamed: 1"]),
        (pd.MultiIndex.from_arrays([["a", "b"], [1, 2]], names=["shop", None]), ["shop"]),
    ],
)
def test_an_index_with_a_name_or_times_is_a_column(index, names):
    assert header(pd.DataFrame({("sales", "net"): [1, 2]}, index), Reading()) == ["sales net", *names]


def test_reads_a_series(as_csv):
    frame = pd.DataFrame({"y": [2, 1]}, pd.PeriodIndex(DAYS[::-1], freq="M", name="month"))
    assert as_csv(read_series(frame, Reading(), "month", "y")) == "month,y\n2020-01-01,1\n2020-02-01,2\n"


def test_an_error_names_the_row():
    with pytest.raises(UserError, match=r"the data frame: column 'x', line 2: 'unknown'"):
        read_table(pd.DataFrame({"x": [1.5, "unknown"]}), Reading(), numbers=["x"])
