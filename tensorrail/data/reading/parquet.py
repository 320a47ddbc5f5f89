"""Read a Parquet file as pandas does, with its periods and its index."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tensorrail.data.reading.cells import Cells, check_size
from tensorrail.data.reading.frames import frame_cells
from tensorrail.errors import UserError

EXACT = {"integer_object_nulls": True, "date_as_object": False}  # A float would round a long ID.
PIECE_CELLS = 2_000_000


def read_parquet(path: Path, head_only: bool) -> Cells:
    with _opened(path) as file:
        size = file.metadata
        check_size(4 * size.num_rows * size.num_columns, size.num_columns)
        check_size(sum(size.row_group(group).total_byte_size for group in range(size.num_row_groups)))
        return _cells(file.read(), head_only)


def parquet_pieces(path: Path) -> Iterator[tuple[Cells, float]]:
    """As `read_pieces` gives them."""
    with _opened(path) as file:
        rows, columns, done = file.metadata.num_rows, file.metadata.num_columns, 0
        check_size(columns=columns)
        # A frame's plain index is stored as a range, which only the whole of the table takes up.
        small = rows * columns <= PIECE_CELLS
        for batch in [file.read()] if small else file.iter_batches(PIECE_CELLS // columns):
            cells = _cells(batch, head_only=False)
            cells.lines += done
            done += len(batch)
            yield cells, done / rows


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet  # Slow to import, and most files are text.

    try:
        with path.open("rb") as file:
            yield pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise UserError(f"it is not readable Parquet ({reason}); copy or export it again") from None


def _cells(table: pa.Table | pa.RecordBatch, head_only: bool) -> Cells:
    frame = table.to_pandas(**EXACT)
    cells = frame_cells(frame, head_only, whole_index=not isinstance(frame.index, pd.RangeIndex))
    cells.notes.insert(0, "Read as Parquet.")
    return cells
