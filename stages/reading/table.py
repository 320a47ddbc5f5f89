"""Read a table file into typed columns."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from stages.errors import UserError
from stages.settings.reading import Reading


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    notes: list[str]
    reading: Reading


def find_column(name: str, names: Sequence[str]) -> str:
    for found in (name, *(other for other in names if other.casefold() == name.strip().casefold())):
        if found in names:
            return found
    near = "".join(f" (did you mean {match!r}?)" for match in difflib.get_close_matches(name, names, 1))
    raise UserError(f"no column {name!r}{near}; the columns are {', '.join(names)}")


def _cells(path: Path, reading: Reading, rows: int | None = None) -> pd.DataFrame:
    marks = ["?", ".", *reading.missing]
    frame = pd.read_csv(path, encoding=reading.encoding, dtype=str, na_values=marks, header=None, nrows=rows)
    if pd.to_numeric(frame.iloc[0], errors="coerce").notna().any():
        return frame.rename(columns=str).set_axis(frame.index + 1)
    return frame.set_axis(list(frame.iloc[0].str.strip()), axis=1).set_axis(frame.index + 1).iloc[1:]


def header(path: Path, reading: Reading) -> list[str]:
    return list(_cells(path, reading, 2).columns)


def _typed(cells: pd.Series) -> pd.Series:
    try:
        return cells.astype(float)
    except ValueError:
        dated = cells.dropna().str.match(r"\d+[-/]\d+").all()
        return pd.to_datetime(cells) if dated else cells


def read_table(
    path: Path,
    reading: Reading,
    columns: Sequence[str] | None = None,
    text: Sequence[str] = (),
    hint: Reading | None = None,
) -> Table:
    cells = _cells(path, reading)
    names = list(cells.columns)
    found = {name: cells[find_column(name, names)].str.strip() for name in columns or names}
    return Table(pd.DataFrame({n: c if n in text else _typed(c) for n, c in found.items()}), [], reading)
