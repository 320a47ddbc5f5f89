"""Compare and join table files by their rows. Cells stay as written, with their units and formats."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tensorrail.data import hashing
from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.delimited import HEAD_BYTES
from tensorrail.data.reading.files import GZIP, PARQUET, is_plain_text, naming, read_cells
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.data.reading.table import found_columns
from tensorrail.data.reading.writing import spell
from tensorrail.errors import UserError
from tensorrail.phrases import counted, listed
from tensorrail.settings.dataset import SeriesSource, TableSource
from tensorrail.settings.reading import Reading


@dataclass(frozen=True)
class Appended:
    """Counts of the new file's rows."""

    added: int
    replaced: int
    known: int

    def __bool__(self) -> bool:
        return bool(self.added or self.replaced)

    def __str__(self) -> str:
        return f"{counted(self.added, 'row')} added, {self.replaced:,} replaced, {self.known:,} there already"


def cells_of(path: Path, reading: Reading) -> Cells:
    with naming(path):
        return read_cells(path, reading)


def is_header_alone(path: Path, reading: Reading) -> bool:
    """As a job writes in a week without new rows."""
    small = reading.header_row != 0 and is_plain_text(path) and path.stat().st_size < HEAD_BYTES
    return small and len(path.read_bytes().strip().splitlines()) == 1


def same_rows(one: Path, other: Path, reading: Reading) -> bool:
    """In any order, unless the settings give the order a meaning. A file that can't be read has none."""
    if reading.repeated_times in ("first", "last"):
        return False
    try:
        first, second = cells_of(one, reading), cells_of(other, reading)
    except UserError:
        return False
    if sorted(first.names) != sorted(second.names) or len(first.lines) != len(second.lines):
        return False
    hashes = [np.sort(_hashes(_as_text(_table(cells))[first.names])) for cells in (first, second)]
    return np.array_equal(hashes[0], hashes[1])


def append_rows(source: TableSource | SeriesSource, old: Path, new: Path, joined: Path) -> Appended:
    """Write `joined` in the format of `old`, unless `new` brings nothing. Repeating it changes nothing.

    A row replaces the one with its ID, or its series and time. Without such a key, it is added unless the
    same row is there.
    """
    before, after = cells_of(old, source), cells_of(new, source)
    table = _stacked(before, after, new)
    text, count = _as_text(table), len(before.lines)
    rows = _hashes(text)
    keys = _row_keys(text[_key_columns(source, before.names)], rows, count)
    places, arrivals = pd.Index(keys[:count]).get_indexer(pd.Index(keys[count:])), np.arange(count, len(rows))
    added = places < 0
    replaced = ~added & (rows[places] != rows[count:])
    for target in found_columns([source.target], before.names).values():
        blank = (text[target].str.strip() == "").to_numpy()
        replaced &= blank[places] | ~blank[count:]  # A label that has arrived is never lost.
    order = np.concatenate([np.arange(count), arrivals[added]])
    order[places[replaced]] = arrivals[replaced]
    if appended := Appended(int(added.sum()), int(replaced.sum()), int((~added & ~replaced).sum())):
        _write_like(old, before, table.take(order), source, joined)
    return appended


def _row_keys(given: pd.DataFrame, rows: np.ndarray, count: int) -> np.ndarray:
    """Unique among the `count` old rows, and among the new. A key that is blank, or that different rows of
    one file share, gives way to the row's content.
    """
    keys, files = rows, np.arange(len(rows)) >= count
    if len(given.columns):
        given = given.apply(lambda cells: without_point_zero(cells.str.strip()))
        distinct = pd.DataFrame(
            {"file": files, "key": (keys := _hashes(given)), "row": rows}
        ).drop_duplicates()
        shared = distinct.key[distinct.duplicated(["file", "key"])]
        keys = np.where(np.isin(keys, shared) | (given == "").all(axis=1), rows, keys)
    return np.concatenate([part + hashing.copy_numbers(part) for part in (keys[:count], keys[count:])])


def _key_columns(source: TableSource | SeriesSource, names: list[str]) -> list[str]:
    if isinstance(source, TableSource):
        wanted = [source.id] if source.id else []
    else:  # In a log, one time may have many rows.
        is_log = source.every or source.repeated_times != "error"
        wanted = [] if is_log else [source.time, *source.key_columns]
    found = list(found_columns(wanted, names).values())
    return found if len(found) == len(wanted) else []


def _stacked(before: Cells, after: Cells, new: Path) -> pa.Table:
    """The old rows and then the new. A column whose types differ becomes text."""
    found = found_columns(before.names, after.names)
    if missing := [name for name in before.names if name not in found]:
        raise UserError(f"{new} lacks {listed(missing)}; new rows need the columns of the old")
    if extra := [name for name in after.names if name not in found.values()]:
        raise UserError(f"{new} has {listed(extra)} too; new rows need the columns of the old")
    columns = []
    for name, old in zip(before.names, before.columns, strict=True):
        parts = [old, after.columns[after.names.index(found[name])]]
        parts = parts if parts[0].type == parts[1].type else list(map(_spelled, parts))
        columns.append(pa.chunked_array([chunk for part in parts for chunk in part.chunks]))
    return pa.table(columns, names=before.names)


def _write_like(old: Path, cells: Cells, table: pa.Table, reading: Reading, path: Path) -> None:
    with old.open("rb") as file:
        start = file.read(len(PARQUET))
    if start == PARQUET:
        return pyarrow.parquet.write_table(table, path)
    if cells.separator is None:
        raise UserError(
            f"rows can't be appended to a workbook; save {old.name} as CSV, and `add --replace` it"
        )
    opener = gzip.open if start.startswith(GZIP) else open
    with opener(path, "wt", encoding=reading.encoding, newline="") as text:
        writer = csv.writer(text, delimiter=cells.separator, lineterminator="\n")
        if reading.header_row != 0:
            text.write("\n" * ((reading.header_row or 1) - 1))
            writer.writerow(cells.names)
        try:
            writer.writerows(_as_text(table).itertuples(index=False))
        except UnicodeError:
            raise UserError(f"the new rows hold text that {reading.encoding} can't spell") from None


def _table(cells: Cells) -> pa.Table:
    return pa.table(cells.columns, names=cells.names)


def _as_text(table: pa.Table) -> pd.DataFrame:
    return pa.table(list(map(_spelled, table.columns)), names=table.column_names).to_pandas()


def _spelled(column: pa.ChunkedArray) -> pa.ChunkedArray:
    text = column if column.type == pa.string() else pa.chunked_array([spell(column.to_pandas())])
    return text.fill_null("")


def _hashes(text: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(text, index=False).to_numpy()
