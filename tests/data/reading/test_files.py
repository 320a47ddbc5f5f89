"""Workbooks and Parquet."""

from datetime import date, time

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import header, read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this report"])
    sheet = book.create_sheet("Data")
    for row in [
        [],
        ["Prices"],
        ["Date", "Time", " Price", "Typed", "Grade"],
        [date(2020, 1, 14), time(9, 30), 1.234, "1,5", 3],
        [date(2020, 1, 13), time(9, 30), 2.345, "2,5", "#N/A"],
        ["Total", None, 3.579],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook_is_read_like_text_but_its_numbers_are_never_in_doubt(workbook, as_csv):
    table = read_series(workbook, Reading(decimal="comma"), "date", "price", ["typed"])
    assert as_csv(table) == "date,price,typed\n2020-01-13T09:30:00,2.345,2.5\n2020-01-14T09:30:00,1.234,1.5\n"
    assert list(table.frame.index) == [5, 4]
    assert read_table(workbook, Reading(), text=["Grade"]).frame["Grade"].dropna().tolist() == ["3"]


def test_an_unknown_sheet_lists_the_others(workbook):
    with pytest.raises(UserError, match=r"`sheet`.*'Data'"):
        read_table(workbook, Reading(sheet="2020"))


def test_a_stray_cell_in_the_far_corner_is_refused(workbook):
    book = openpyxl.load_workbook(workbook)
    book["Data"]["XFD100000"] = 1
    book.save(workbook)
    with pytest.raises(UserError, match="XFD100000, over the limit"):
        read_table(workbook, Reading())


def test_parquet_keeps_its_types(tmp_path, as_csv):
    times = pd.DatetimeIndex(["2020-10-30", "2020-11-02"], tz="America/New_York", name="day")
    columns = {
        "x": pd.array([0.1, None], "Float32"),
        "n": [3.0, 4.0],
        "ok": [True, False],
        "list": [[1], [2]],
    }
    path = tmp_path / "table.parquet"
    pd.DataFrame({**columns, "kind": pd.Categorical(["a", None])}, times).to_parquet(path)
    table = read_table(path, Reading(), text=["n"])
    assert as_csv(table) == "x,n,ok,kind,day\n0.1,3,True,a,2020-10-30\n,4,False,,2020-11-02\n"
    assert list(table.frame["n"]) == ["3", "4"]
    assert header(path, Reading()) == list(table.frame.columns)
    assert "Left out 'list'" in " ".join(table.notes)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(UserError, match="give the path"):
        read_table(tmp_path / name, Reading())


def test_formatting_in_the_far_corner_does_no_harm(workbook):
    book = openpyxl.load_workbook(workbook)
    book["Data"]["AMJ1048576"].number_format = "0.00"
    book.save(workbook)
    assert list(read_table(workbook, Reading()).frame["Price"]) == [1.234, 2.345]


def test_a_date_out_of_range_is_one_line_that_names_its_row(workbook, capfd):
    book = openpyxl.load_workbook(workbook)
    book["Data"]["A5"] = -1e15
    book.save(workbook)
    with pytest.raises(UserError, match="row 5 of the sheet 'Data' has a date out of range"):
        read_table(workbook, Reading())
    assert capfd.readouterr().err == ""


def test_a_sheet_keeps_its_empty_rows_for_prediction(tmp_path):
    pd.DataFrame({"x": [1, None, 3]}).to_excel(tmp_path / "book.xlsx", index=False, startrow=2, startcol=1)
    assert list(read_table(tmp_path / "book.xlsx", Reading(), every_row=True).frame.index) == [4, 5, 6]


def test_an_empty_workbook_is_refused(tmp_path):
    openpyxl.Workbook().save(tmp_path / "book.xlsx")
    with pytest.raises(UserError, match="it is empty"):
        read_table(tmp_path / "book.xlsx", Reading())


@pytest.mark.parametrize(
    ("index", "cells"),
    [
        (pd.period_range("2020-01-01", periods=2, freq="D", name="t"), ["2020-01-01", "2020-01-02"]),
        (pd.period_range("2020-01", periods=2, freq="M", name="t"), ["2020-01-01", "2020-02-01"]),
        (pd.RangeIndex(1980, 1982, name="t"), ["1980", "1981"]),
    ],
)
@pytest.mark.parametrize("as_column", [False, True])
def test_parquet_keeps_periods_and_ranges(tmp_path, as_csv, index, cells, as_column):
    frame, path = pd.DataFrame({"y": [5, 5]}, index), tmp_path / "table.parquet"
    (frame.reset_index() if as_column else frame).to_parquet(path)
    assert sorted(header(path, Reading())) == ["t", "y"]
    assert as_csv(read_table(path, Reading(), ["t", "y"])).split()[1:] == [f"{cell},5" for cell in cells]


def test_parquet_keeps_a_long_id_beside_a_missing_one(tmp_path):
    pa.parquet.write_table(pa.table({"id": [2**60 + 1, None]}), tmp_path / "table.parquet")
    assert read_table(tmp_path / "table.parquet", Reading()).frame["id"][1] == str(2**60 + 1)
