"""Files of cases to predict: every row, columns that must be numbers, and units."""

import numpy as np
import pytest

from tensorrail.data.reading import bulk
from tensorrail.data.reading.table import read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

HEADER, ROWS = "name,area,region,rooms,rent\n", "a,50,north,1,5\nb,90,south,2,7\n"


@pytest.fixture(autouse=True, params=[0, bulk.LARGE_BYTES], ids=["large", "small"])
def size(request, monkeypatch):
    monkeypatch.setattr(bulk, "LARGE_BYTES", request.param)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (ROWS + ",,,,\n" + ROWS, [2, 3, 4, 5, 6]),
        (",,,,\n" + ROWS, [2, 3, 4]),
        ("\n" + ROWS + "\n" + ROWS, [3, 4, 6, 7]),
        (ROWS + "c,,,,\n" + ROWS, [2, 3, 4, 5, 6]),
        (ROWS + HEADER + ROWS, [2, 3, 5, 6]),
        (ROWS + ",,,,\n,,,,\n", [2, 3]),
        (ROWS + ",,,,\nTotal,140,,3,12\n", [2, 3]),
        (ROWS + "Source: the land registry,,,,\n", [2, 3]),
        (ROWS + "All figures are still provisional,,,,\n", [2, 3]),
    ],
)
def test_every_case_keeps_its_line(saved, body, lines):
    assert list(read_table(saved(HEADER + body), Reading(), ["area"], every_row=True).frame.index) == lines


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize(
    "last",
    [
        "Old Mill Lane Cottage,,east,,",
        "Old Mill Lane Cottage,,,,",
        "the house by the lake,,east,,",
        "#12,,,,",
        ",,north,,",
        "Total,60,north,1,6",
    ],
)
def test_an_odd_last_row_is_no_footer(saved, last, every_row):
    rows = ROWS.replace("a,", "#10,").replace("b,", "#11,") if last[0] == "#" else ROWS
    assert list(read_table(saved(HEADER + rows + last), Reading(), every_row=every_row).frame.index) == [
        2,
        3,
        4,
    ]


def test_a_total_may_repeat_the_currency(saved):
    assert len(read_table(saved("firm,in,sales\na,EUR,1\nb,EUR,2\nTotal,EUR,3\n"), Reading()).frame) == 2


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["True", "false"], [1, 0]),
        (["1", "False"], [1, 0]),
        (["", ""], [np.nan] * 2),
        (["007", "012"], [7, 12]),
    ],
)
def test_reads_a_column_as_numbers(saved, cells, numbers):
    path = saved("n,x\n" + "".join(f"1,{cell}\n" for cell in cells))
    np.testing.assert_array_equal(read_table(path, Reading(), numbers=["X"]).frame["x"], numbers)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["100", "unknown"], "line 3: 'unknown'"),
        (["unknown", "100", "90"], "line 2: 'unknown'"),
        (["2.5", "no"], "line 3: 'no'"),
        (["True", "maybe"], "line 3: 'maybe'"),
    ],
)
def test_names_the_cell_that_is_no_number(saved, cells, message):
    path = saved("x,region,rooms\n" + "".join(f"{cell},north,1\n" for cell in cells))
    with pytest.raises(UserError, match=message):
        read_table(path, Reading(), numbers=["x"], every_row=True)


def test_gives_the_units_that_it_took_off(saved):
    path = saved("Rate,weight,cost,count\n2.5%,3 kg,$4,1\n0,4.5 kg,$5,2\n")
    table = read_table(path, Reading(), ["rate", "weight", "cost", "count"])
    assert table.units == {"rate": "%", "weight": "kg", "cost": "$"}


def test_text_columns_keep_na_in_training_and_after(saved):
    path, reading = (
        saved("x,market\n1,EU\n2,NA\n3,\n4,n/k\n"),
        Reading(text_columns=["market"], missing=["n/k"]),
    )
    assert read_table(path, reading).frame["market"].dropna().tolist() == ["EU", "NA"]
    assert read_table(path, Reading(), text=["market"], hint=reading).frame["market"][3] == "NA"
