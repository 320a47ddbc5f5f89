"""Columns: their names, types, numbers and dates."""

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.reading.table import read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading


@pytest.fixture
def column(saved):
    def read(cells, separator=";", hint=None, **settings):
        rows = "".join(f'a{separator}"{cell}"\n' for cell in cells)
        return read_table(saved(f"id{separator}x\n{rows}"), Reading(**settings), hint=hint).frame["x"]

    return read


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234.5", "7,91,73,815.60", "12"], [1234.5, 79173815.6, 12]),
        (["1.234,5", "1.000", "-0,5"], [1234.5, 1000, -0.5]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["1,234", "987"], [1234, 987]),
        (["1\xa0234,5", "2\u202f000"], [1234.5, 2000]),
        (["1'234.5", "2’000"], [1234.5, 2000]),
        (["$1.50", "-$2", "$-3", "($1,000.25)", "$ (4)"], [1.5, -2, -3, -1000.25, -4]),
        (["1,5 €", "2 €", "3,5- €"], [1.5, 2, -3.5]),
        (["USD 5", "USD 6.5"], [5, 6.5]),
        (["−1.5", "+2", "3-", ".5", "1E+3"], [-1.5, 2, -3, 0.5, 1000]),
        (["4.97%", "-0.5%", "0"], [4.97, -0.5, 0]),
        (["101.41K", "2M", "1.5B", "7", "3万"], [101410, 2e6, 1.5e9, 7, 3e4]),
        (["12 kg", "3.5kg"], [12, 3.5]),
        (["290 K", "300.5 K"], [290, 300.5]),
        (["１２", "３.５"], [12, 3.5]),
        (["1", ".", "-", "NULL", "#DIV/0!", "inf", ""], [1, *[np.nan] * 6]),
    ],
)
def test_reads_numbers(column, cells, numbers):
    np.testing.assert_array_equal(column(cells).to_numpy(), numbers)


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["2020-01-02", "2020-01-02 03:04:05.5"], ["2020-01-02", "2020-01-02 03:04:05.5"]),
        (["01/02/2020", "13/02/2020"], ["2020-02-01", "2020-02-13"]),
        (["1/2/2020 1:30 PM", "1/13/2020 12:05 am"], ["2020-01-02 13:30", "2020-01-13 00:05"]),
        (["30.01.20", "31.01.20", "01.02.20"], ["2020-01-30", "2020-01-31", "2020-02-01"]),
        (["12/31/99", "1/1/00"], ["1999-12-31", "2000-01-01"]),
        (["2015/12/9", "2015.12.10", "2015年12月11日"], ["2015-12-09", "2015-12-10", "2015-12-11"]),
        (
            ["05-Sep-25", "Sep 6, 2025", "Sunday, 7th September 2025"],
            ["2025-09-05", "2025-09-06", "2025-09-07"],
        ),
        (["3. März 2020", "4 déc. 2020"], ["2020-03-03", "2020-12-04"]),
        (
            ["1949-01", "1949M02", "Mar 1949", "Apr-49", "05/1949"],
            [f"1949-0{month}" for month in range(1, 6)],
        ),
        (["2020Q1", "Q2 2020", "2020-Q3"], ["2020-01", "2020-04", "2020-07"]),
        (["2020-W01", "2020-W02"], ["2019-12-30", "2020-01-06"]),
        (["20200102 030405", "20200102T030406"], ["2020-01-02 03:04:05", "2020-01-02 03:04:06"]),
        (["Thu Jan  2 03:04:05 UTC 2020"], ["2020-01-02 03:04:05"]),
        (["13.01.2020 24:00", "14.01.2020 01:00:00,25"], ["2020-01-14", "2020-01-14 01:00:00.25"]),
        (["2020-01-02T03:04:05Z", "2020-01-02T04:00:00.000Z"], ["2020-01-02 03:04:05", "2020-01-02 04:00"]),
        (["2020-10-30 00:00:00-04:00", "2020-11-02 00:00:00-05:00"], ["2020-10-30", "2020-11-02"]),
        (["2020-10-30 15:30-0400", "2020-11-02 09:30-0500"], ["2020-10-30 15:30", "2020-11-02 09:30"]),
        (["2020-10-25T02:00+02:00", "2020-10-25T02:00+01:00"], ["2020-10-25 01:00", "2020-10-25 02:00"]),
    ],
)
def test_reads_times(column, cells, times):
    assert list(column(cells)) == [pd.Timestamp(time) for time in times]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "012", "345"],
        ["12345678901234567890", "12345678901234567891"],
        ["9th", "11th", "HS-grad"],
        ["1", "2", "3+", "1", "3+", "2", "3+"],
        ["None", "-", "Some"],
        ["10-19", "20-29"],
        ["<=50K", ">50K"],
        ["Jan-01", "Jan-02", "Jan-03", "Feb-01"],
        ["May", "June"],
        ["09:30", "10:30"],
    ],
)
def test_keeps_text(column, cells):
    assert list(column(cells)) == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "oops", "2"], r"line 3: 'oops'.*`missing`"),
        (["oops", "1", "2", "3"], r"line 2: 'oops'.*`missing`"),
        (["1", "2", "3", "oops"], r"line 5: 'oops'.*`missing`"),
        (["1.5", "2.5", "3,5"], r"line 4: '3,5'.*`decimal`"),
        (["1,234", "2,345"], "set `decimal`"),
        (["5 kg", "6 kg", "500 g"], "'500 g'"),
        (["$5", "$6", "€7"], "'€7'"),
        (["01/02/2020", "03/02/2020"], "set `date_order` to day_first or month_first"),
        (["13/01/2020", "14/01/2020", "01/15/2020"], "line 4: '01/15/2020'"),
        (["2020-02-27", "2020-02-28", "2020-02-30"], "line 4: '2020-02-30'"),
        (["2020-02-27", "2020-03", "2020-02-28"], "line 3: '2020-03'"),
    ],
)
def test_stops_at_a_doubt_and_names_the_setting(column, cells, message):
    with pytest.raises(UserError, match=message):
        column(cells)


def test_settings_and_hints_settle_doubts(column):
    assert list(column(["1,234"], decimal="comma")) == [1.234]
    assert list(column(["1.234"], hint=Reading(decimal="comma"))) == [1234]
    assert list(column(["1.5"], hint=Reading(decimal="comma"))) == [1.5]
    assert column(["01/02/2020"], date_order="day_first").iloc[0].month == 2
    assert column(["01/02/2020"], hint=Reading(date_order="day_first")).iloc[0].month == 2
    assert column(["01/13/2020"], hint=Reading(date_order="day_first")).iloc[0].month == 1
    assert list(column(["1", "oops", "-999.0"], missing=["oops", "-999"]).isna()) == [False, True, True]
    assert list(column(["1.5", "oops", "2"], text_columns=["X"])) == ["1.5", "oops", "2"]


def test_other_columns_settle_doubts_even_if_not_asked_for(saved):
    path = saved("a;b;start;end\n1.234;0,5;01/02/2020;13/02/2020\n")
    table = read_table(path, Reading(), ["a", "start"])
    assert list(table.frame.iloc[0]) == [1234, pd.Timestamp("2020-02-01")]
    assert (table.reading.decimal, table.reading.date_order) == ("comma", "day_first")


def test_a_number_in_a_sentence_says_nothing_of_the_decimal_mark(saved):
    path = saved("a;b;remark\n1.234;0,5;We saw 1. It left\n2.345;1,5;Time is 1852. No harm\n")
    assert list(read_table(path, Reading(), hint=Reading(decimal="point")).frame["a"]) == [1234, 2345]


def test_free_text_has_one_spelling_of_its_accents(column):
    assert set(column([f"cafe\u0301 {at} au lait" for at in range(600)]).str[:5]) == {"caf\u00e9 "}


def test_autocorrected_quotes_and_dashes_are_slips(column):
    assert set(column(["O'Hare - west"] * 5 + ["O’Hare – west"])) == {"O'Hare - west"}


def test_a_rare_spelling_of_a_category_joins_the_usual_one(column):
    cells = ["Paris"] * 5 + ["PARIS", "Paris.", "AaBb", "aabb"]
    assert list(column(cells)) == ["Paris"] * 7 + ["AaBb", "aabb"]
    assert list(column(cells, text_columns=["x"])) == cells


def test_a_fault_far_from_the_sample_is_found(column):
    with pytest.raises(UserError, match="line 4003"):
        column(["1.5"] * 4001 + ["x"] + ["2"] * 4000)


def test_reads_the_columns_asked_for_under_those_names(saved):
    path = saved("When, Close ,价 $'\n01/02/2020,1,3.0\n")
    frame = read_table(path, Reading(), ["价 $'", "close"], text=["价 $'"]).frame
    assert list(frame.to_dict("list").items()) == [("价 $'", ["3.0"]), ("close", [1])]
    with pytest.raises(UserError, match=r"did you mean 'Close'.*'When', 'Close'"):
        read_table(path, Reading(), ["clsoe"])


def test_a_name_may_be_written_as_words(saved):
    path = saved("Customer Id,Q11\nC1,2\n")
    assert read_table(path, Reading(), ["CustomerID"]).frame["CustomerID"].tolist() == ["C1"]
    with pytest.raises(UserError, match="no column 'Q1_1'"):
        read_table(path, Reading(), ["Q1_1"])
