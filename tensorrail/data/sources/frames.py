"""What tables and series share between the reader and a dataset: the feature step, units and formats."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from tensorrail.custom.files import used_files
from tensorrail.data.reading.table import Table, find_column, header, read_table
from tensorrail.data.schema import Column, FeatureStep
from tensorrail.data.sources.columns import describe
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading
from tensorrail.workspace.root import root

Data = Path | pd.DataFrame


def feature_step(path: str, given: pd.DataFrame, units: dict[str, str]) -> FeatureStep:
    if not (files := used_files(root(), path)):
        raise UserError(f"source.transform: {path} does not exist")
    columns = [
        describe(str(name), cells, "known").model_copy(update={"unit": units.get(str(name))})
        for name, cells in given.items()
    ]
    return FeatureStep(path=path, files=files, columns=columns)


def read_as(data: Data, columns: list[Column], reading: Reading, hint: Reading | None = None) -> Table:
    """Every row of those columns, each with the type that it had in training."""
    text = [column.name for column in columns if column.type in ("category", "text")]
    numbers = [column.name for column in columns if column.type == "number"]
    names = [column.name for column in columns]
    table = read_table(data, reading, names, text, hint, numbers=numbers, every_row=True)
    # A column with no value does not show that it is one of times.
    empty = [
        column.name for column in columns if column.type == "time" and table.frame[column.name].isna().all()
    ]
    frame = table.frame.astype(dict.fromkeys(empty, "M8[us]"))
    for name in (column.name for column in columns if column.type == "time"):
        require_dates(frame[name])
    return replace(table, frame=frame)


def require_dates(cells: pd.Series) -> None:
    if cells.dtype.kind != "M":
        known = cells.dropna().astype(str)
        odd = known[pd.to_datetime(known, errors="coerce", format="mixed", utc=True).isna()]
        line, cell = next(iter((odd if len(odd) else known).items()))
        raise UserError(f"column {cells.name!r} should hold dates, but line {line} has {cell!r}")


def present(data: Data, columns: list[Column], reading: Reading) -> list[Column]:
    """Those that `data` has. A feature step is given all of a file's columns, and may need few."""
    names, found = header(data, reading), []
    for column in columns:
        try:
            find_column(column.name, names)
        except UserError:
            continue
        found.append(column)
    return found


def as_read(dataset: Dataset, table: Table, step: FeatureStep | None) -> Dataset:
    """The dataset with its file's units and formats, so that a model can read another file the same way."""
    changes = {"reading": table.reading.model_dump(exclude_defaults=True), "feature_step": step}
    return replace(dataset, schema=dataset.schema.with_columns(unit=table.units).model_copy(update=changes))
