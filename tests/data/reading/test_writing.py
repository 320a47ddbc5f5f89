import csv

import pandas as pd
import pytest

from tensorrail.data.reading.writing import write_csv


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([3.0, -0.1, 1e12, 0.1 + 0.2, None], ["3", "-0.1", "1000000000000", "0.30000000000000004", ""]),
        (pd.to_datetime(["2020-01-13", None]), ["2020-01-13", ""]),
        (
            pd.to_datetime(["2020-01-13 00:00", "2020-01-13 09:30"]),
            ["2020-01-13T00:00:00", "2020-01-13T09:30:00"],
        ),
        (["=1+1", "@SUM(A1)", "+A1", "-A1", "\t=1"], ["'=1+1", "'@SUM(A1)", "'+A1", "'-A1", "'\t=1"]),
        (["<=50K", "-3", "-", 'a "b",\nc', "价"], ["<=50K", "-3", "-", 'a "b",\nc', "价"]),
    ],
)
def test_spells_cells_and_guards_formulas(tmp_path, values, cells):
    write_csv(pd.DataFrame({"=name": values}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'=name", *cells]
