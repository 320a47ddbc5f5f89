"""Workbooks and Parquet."""

from datetime import date, time

import openpyxl
import pandas as pd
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
