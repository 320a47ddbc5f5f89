import numpy as np
import pandas as pd
import pytest

from tensorrail.cli.main import main

PRICES = "Report\nDay;Close;Volume\n16.01.2020;3,5;1.000\n14.01.2020;-;2.000\n13.01.2020;1,5;3.000\n"


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(content, *options, status=0):
        path = tmp_path / "销售 $'1.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        assert main(["inspect", str(path), *options]) == status
        return capsys.readouterr()

    return run


def test_the_summary_gives_types_span_gaps_and_what_was_skipped(inspect):
    lines = [" ".join(line.split()) for line in inspect(PRICES).out.splitlines()]
    assert lines[0] == "A series of 3 rows and 3 columns."
    assert {"Close number 1 1.5 to 3.5", "Span: 2020-01-13 to 2020-01-16", "Frequency: daily"} < set(lines)
    assert "Gaps: 1, with 1 missing step; the longest is between 2020-01-14 and 2020-01-16" in lines
    assert any(line.startswith("Skipped line 1") for line in lines)


def test_csv_is_the_table_alone_without_rows_that_lack_the_target(inspect):
    out, err = inspect(PRICES, "--csv", "--target", "close")
    assert out == "Day,Close,Volume\n2020-01-13,1.5,3000\n2020-01-16,3.5,1000\n"
    assert "Dropped 1 row with no 'Close' (line 4)." in err


@pytest.mark.parametrize(
    ("content", "options", "cleaned"),
    [
        ("x,date\n1,20200114\n2,20200113\n", [], "x,date\n2,2020-01-13\n1,2020-01-14\n"),
        ("x,price\n1,2001\n2,1999\n", [], None),
        ("year,x\n2009,1\n2007,2\n2009,3\n2007,4\n2009,5\n", [], None),
        ("joined,left\n2020-01-14,yes\n2020-01-13,no\n", ["--target", "left"], None),
        ("d,x,y\n2020-01-13,1,2\n2020-01-13,1,3\n", [], None),
        ("d,x,y\n2020-01-13,1,2\n2020-01-14,2,oops\n2020-01-15,3,2\n", ["--target", "x"], None),
        ("Price,x\nTicker,A\nDate,\n2020-01-13,1\n", ["--time", "Date"], "Price,x\n2020-01-13,1\n"),
        ("d,x\n01/02/2020,1\n", ["--date-order", "day_first"], "d,x\n2020-02-01,1\n"),
        ("价,x\n=1+1,-2\n".encode("gbk"), ["--encoding", "gbk"], "价,x\n'=1+1,-2\n"),
    ],
)
def test_csv(inspect, content, options, cleaned):
    assert inspect(content, "--csv", *options).out == (cleaned or content)


def test_finds_the_group_of_a_long_file(inspect):
    content = "day,shop,x\n" + "".join(f"2020-01-1{day},{shop},1\n" for day in range(5) for shop in "ba")
    assert "Series:     2, of 5 to 5 rows" in inspect(content).out


@pytest.mark.parametrize(
    ("content", "options", "setting"),
    [
        ("d,x\n01/02/2020,1\n", [], "date_order"),
        ("d,x\n01/02/2020,1\n", ["--target", "x"], "date_order"),
        ("d,x\n2020-01-13,1\n2020-01-13,2\n", [], "repeated_times"),
        ("d,x\n2020-01-13,1\n", ["--encoding", "klingon"], "encoding"),
    ],
)
def test_a_doubt_is_one_line_that_names_its_setting(inspect, content, options, setting):
    out, err = inspect(content, "--csv", *options, status=1)
    assert not out and err.count("\n") == 1 and f"`{setting}`" in err


DAYS = pd.date_range("2020-01-01", periods=200)


def test_events_that_a_category_happens_to_part_are_a_table(inspect):
    states = np.random.default_rng(0).integers(40, size=(len(DAYS), 3))
    rows = [
        f"{day:%F},state {state},{state % 7}"
        for day, some in zip(DAYS, states, strict=True)
        for state in some
    ]
    assert inspect("\n".join(["day,state,birds", *rows])).out.startswith("A table of 600 rows")


def test_series_that_begin_and_end_at_other_times_are_found(inspect):
    rows = [f"{day:%F},item {item},{day.day}" for item in range(9) for day in DAYS[20 * item :][:40]]
    assert "Series:     9, of 40 to 40 rows" in inspect("\n".join(["day,item,sold", *rows])).out


@pytest.mark.parametrize(("name", "advice"), [("store", "(--group store)"), ("slot", "set `repeated_times`")])
def test_repeated_times_name_the_column_that_parts_them(inspect, name, advice):
    rows = [f"{day:%F},{code},{day.day + code / 2}" for day in DAYS for code in (1, 2, 3)]
    text = "\n".join([f"day,{name},sold", *rows])
    assert advice in inspect(text, "--time", "day", "--target", "sold", status=1).err
