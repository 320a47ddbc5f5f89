"""The short cut for large files gives what the careful way gives."""

import pandas as pd
import pytest

from tensorrail.data.reading import bulk
from tensorrail.data.reading.series import read_series
from tensorrail.data.reading.table import read_table
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

TIMES = pd.date_range("2020-01-01", periods=1100, freq="h")
PLAIN = "Title\nt,y,kind,x\n" + "".join(f"{time},{row}.25,a,{row % 7}\n" for row, time in enumerate(TIMES))
LAST = "2021-01-01 00:00:00"

REGULAR = {
    "plain": PLAIN,
    "windows": PLAIN.replace("\n", "\r\n") + "\r\n",
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "missing": PLAIN + f"{LAST},NA,NA,-",
    "clock column": PLAIN.replace(" ", ",").replace("t,y", "t,time,y"),
    "currency": PLAIN.replace(".25", ".25 €"),
}
SURPRISES = {
    "total": PLAIN + "Total,5,,5\n",
    "empty row": PLAIN + f",,,\n{LAST},1,a,1\n",
    "blank line": PLAIN + f"\n{LAST},1,a,1\n",
    "stray word": PLAIN + f"{LAST},oops,a,1\n",
    "open quote": PLAIN.replace("x\n", "x,z\n", 1).replace("\n2", ",z\n2") + f'{LAST},1,a,1,"z\n' * 3,
    "thousands": PLAIN.replace(",", ";").replace(".", ",") + f"{LAST};1;a;1.000\n",
}


def outcomes(path):
    try:
        tables = [read_table(path, Reading()), read_series(path, Reading(), "t", "y", ["x"])]
    except UserError as error:
        return str(error)
    return [(table.frame.to_csv(), list(table.frame.dtypes), table.reading) for table in tables]


@pytest.mark.parametrize("name", [*REGULAR, *SURPRISES])
def test_the_short_cut_changes_no_result(saved, monkeypatch, name):
    path = saved((REGULAR | SURPRISES)[name])
    careful = outcomes(path)
    monkeypatch.setattr(bulk, "LARGE_BYTES", 0)
    assert outcomes(path) == careful


@pytest.mark.parametrize("name", REGULAR)
def test_regular_files_take_the_short_cut(saved, monkeypatch, name):
    monkeypatch.setattr(bulk, "LARGE_BYTES", 0)
    cells = bulk.read_needed(saved(REGULAR[name]), Reading(), None, lambda head: {len(head.names) - 1: "any"})
    assert cells.columns[-1].type == "double"
