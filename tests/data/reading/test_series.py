import pytest

from tensorrail.data.reading.series import read_series
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

REPEATED = "t,y\n2020-01-14,1\n2020-01-13,5\n2020-01-14,2\n"


@pytest.mark.parametrize(
    ("content", "times"),
    [
        ("t,y\n2,1\n1,1\n", ["1", "2"]),
        ("t,y\n0.01,1\n0.02,1\n", ["0.01", "0.02"]),
        ("step,y\n1999,1\n2000,1\n", ["1999", "2000"]),
        ("year,y\n1949,1\n1950,1\n", ["1949-01-01", "1950-01-01"]),
        ("t,y\n20200114,1\n20200113,1\n", ["2020-01-13", "2020-01-14"]),
        ("month,y\n202012,1\n202101,1\n", ["2020-12-01", "2021-01-01"]),
        ("t,y\n1578873600,1\n1578877200,1\n", ["2020-01-13T00:00:00", "2020-01-13T01:00:00"]),
        ("t,y\n1701011200,1\n", ["2023-11-26T15:06:40"]),
        ("t,y\n1578873600000,1\n", ["2020-01-13"]),
        ("t,y\n1578873600000000000,1\n", ["2020-01-13"]),
        ("t,y\n-86400,1\n0,1\n1578873600,1\n", ["1969-12-31", "1970-01-01", "2020-01-13"]),
        ("date,y\n43843,1\n43843.5,1\n", ["2020-01-13T00:00:00", "2020-01-13T12:00:00"]),
        ("d,Time,y\n2020-01-13,9:30 PM,1\n", ["2020-01-13T21:30:00"]),
        ("d,<TIME>,y\n20200113,93000,1\n20200113,100000,1\n", ["2020-01-13T09:30:00", "2020-01-13T10:00:00"]),
        ("d,hour,y\n2020-01-13,1,1\n2020-01-13,24,1\n", ["2020-01-13T01:00:00", "2020-01-14T00:00:00"]),
        ("d,sunrise,y\n2020-01-13,08:10,1\n2020-01-14,08:09,1\n", ["2020-01-13", "2020-01-14"]),
        ("Time,Date,y\n09:30,13.01.2020,1\n", ["2020-01-13T09:30:00"]),
        ("t,y\n00:01:00,1\n00:01:00.5,1\n", ["60", "60.5"]),
        ("t,y\n01.2021,1\n12.2020,1\n", ["2020-12-01", "2021-01-01"]),
        ("t,y\n44282.25,1\n44282.2916666667,1\n", ["2021-03-27T06:00:00", "2021-03-27T07:00:00"]),
        ("t,day,y\n2020-01,31,1\n2020-02,29,1\n", ["2020-01-01", "2020-02-01"]),
        ("year,quarter,y\n2020,Q1,1\n2020,Q2,1\n", ["2020-01-01", "2020-04-01"]),
        ("Year,Month,y\n2020,Dec,1\n2021,Jan,1\n", ["2020-12-01", "2021-01-01"]),
        ("year,month,day,y\n2020,2,29,1\n2020,3,1,1\n", ["2020-02-29", "2020-03-01"]),
    ],
)
def test_reads_the_time(saved, as_csv, content, times):
    table = read_series(saved(content), Reading(), content.split(",")[0], "y")
    assert as_csv(table).split()[1:] == [f"{time},1" for time in times]


def test_sorts_groups_and_drops_only_rows_without_time_or_target(saved, as_csv):
    path = saved("t,x,y,g,unused\n2,,1,NA,1.5\n1,7,2,NA,oops\n,7,3,007,2\n1,7,.,007,2\n2,7,5,007,2\n")
    table = read_series(path, Reading(), "t", "y", ["x"], "g")
    assert as_csv(table) == "g,t,y,x\n007,2,5,7\nNA,1,2,7\nNA,2,1,\n"
    assert {"Dropped 1 row with no 't' (line 4).", "Dropped 1 row with no 'y' (line 5)."} < set(table.notes)


@pytest.mark.parametrize(("rule", "value"), [("first", 1), ("last", 2), ("mean", 1.5), ("sum", 3)])
def test_repeated_times_follow_the_setting(saved, rule, value):
    table = read_series(saved(REPEATED), Reading(repeated_times=rule), "t", "y")
    assert list(table.frame["y"]) == [5, value]
    assert "Merged 1 row" in table.notes[-1]


def test_a_repeated_row_counts_once_and_is_reported(saved):
    table = read_series(saved(REPEATED.replace(",2\n", ",1\n")), Reading(), "t", "y")
    assert list(table.frame["y"]) == [5, 1]
    assert "line 4" in table.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (REPEATED, "2020-01-14 is repeated with different values on lines 2, 4; set `repeated_times`"),
        ("t,y\n1578873600,1\n1578960000000,2\n", "different units"),
        ("t,y\nMonday,1\nTuesday,2\n", "'Monday'.* is not a time"),
        ("t,y\n1,low\n2,high\n", "'low'.* is not a number"),
        ("t,y\n1,\n2,\n", "'y' has no values"),
        ("t,Time,y\n2020-01-13,09:00,1\n2020-01-13,25:00,1\n", "line 3: '25:00'"),
    ],
)
def test_refuses(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_series(saved(content), Reading(), "t", "y")


def test_zeros_among_prices_are_kept_and_pointed_out(saved):
    path = saved("t,price,rain\n" + "".join(f"{t},{0 if t == 5 else 100 + t},{t % 4}\n" for t in range(20)))
    table = read_series(path, Reading(), "t", "price", ["rain"])
    assert len(table.frame) == 20
    assert [note[:15] for note in table.notes if "zeros in 1 row" in note] == ["Column 'price':"]
    assert len(read_series(path, Reading(missing=["0"]), "t", "price").frame) == 19
