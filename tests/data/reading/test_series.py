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
    table = read_series(path, Reading(), "t", "y", ["x"], keys=["g"])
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


@pytest.mark.parametrize(
    ("time", "settings", "series"), [(9, {}, 1), (3, {}, 2), (9, {"text_columns": ["shop"]}, 2)]
)
def test_a_slip_in_a_key_joins_its_series_unless_their_times_clash(saved, time, settings, series):
    path = saved("t,shop,y\n" + "".join(f"{t},Paris,1\n" for t in range(9)) + f"{time},PARIS.,2\n")
    frame = read_series(path, Reading(**settings), "t", "y", keys=["shop"]).frame
    assert (len(frame), frame.shop.nunique()) == (10, series)


def test_a_year_and_a_week_column_give_mondays(saved, as_csv):
    table = read_series(saved("year,week,y\n2020,53,1\n2021,1,2\n"), Reading(), "year", "y")
    assert as_csv(table) == "year,y\n2020-12-28,1\n2021-01-04,2\n"


@pytest.mark.parametrize("stray", ["2052-01-10", "9999-12-31", "1900-01-01"])
def test_a_stray_date_is_refused_by_its_line(saved, stray):
    rows = "".join(f"2022-01-{day:02},1\n" for day in range(1, 21)).replace("2022-01-10", stray)
    with pytest.raises(UserError, match=rf"{stray} \(line 11\) lies far .* 2022-01-01 to 2022-01-20"):
        read_series(saved(f"t,y\n{rows}"), Reading(), "t", "y")


def test_every_sums_equal_orders_and_gives_empty_days_zero(saved, as_csv):
    log = "t,item,y\n2020-01-03 09:00,b,1\n2020-01-01 10:00,a,2\n2020-01-01 10:00,a,2\n2020-01-04 23:00,a,5\n"
    table = read_series(saved(log), Reading(), "t", "y", keys=["item"], every="day")
    assert as_csv(table).split()[1:] == [
        *("a,2020-01-01,4", "a,2020-01-02,0", "a,2020-01-03,0", "a,2020-01-04,5"),
        *("b,2020-01-03,1", "b,2020-01-04,0"),
    ]


def test_every_leaves_out_the_weeks_that_the_log_covers_in_part(saved, as_csv):
    log = "t,y,price\n" + "".join(f"2024-01-{day:02},1,{day}\n" for day in range(3, 24))
    plan = "2024-01-24,,9\n2024-01-29,,4\n2024-01-30,,6\n"
    table = read_series(saved(log + plan), Reading(), "t", "y", known={"price": "spare"}, every="week")
    assert as_csv(table).split()[1:3] == ["2024-01-08,7,11", "2024-01-15,7,18"]
    assert as_csv(table).split()[3:] == ["2024-01-22,,9", "2024-01-29,,5"]
    assert "Left out the week from 2024-01-22, which the log covers in part." in table.notes


def test_a_known_column_is_not_added_up_with_repeated_times(saved, as_csv):
    path = saved("t,y,promo\n1,2,1\n1,3,1\n2,,0\n")
    table = read_series(path, Reading(repeated_times="sum"), "t", "y", known={"promo": "spare"})
    assert as_csv(table) == "t,y,promo\n1,5,1\n2,,0\n"


def test_a_word_among_known_prices_is_a_faulty_cell(saved):
    rows = "".join(f"{t},1,{'oops' if t == 5 else t + 0.5}\n" for t in range(30))
    with pytest.raises(UserError, match="line 7: 'oops'"):
        read_series(saved(f"t,y,price\n{rows}"), Reading(), "t", "y", known={"price": "spare"})
