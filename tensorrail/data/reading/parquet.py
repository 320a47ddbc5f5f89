"""Read a Parquet file as pandas does, with its periods and its index."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from tensorrail.data.reading.cells import Cells, check_size
from tensorrail.data.reading.frames import frame_cells
from tensorrail.errors import UserError

EXACT = {"integer_object_nulls": True, "date_as_object": False}  # A float would round a long ID.


def read_parquet(path: Path, head_only: bool) -> Cells:
    import pyarrow.parquet  # Slow to import, and most files are text.

    try:
        with path.open("rb") as file:
            size = pyarrow.parquet.read_metadata(file)
            check_size(4 * size.num_rows * size.num_columns, size.num_columns)
            check_size(sum(size.row_group(group).total_byte_size for group in range(size.num_row_groups)))
            frame = pd.read_parquet(file, "pyarrow", to_pandas_kwargs=EXACT)
        cells = frame_cells(frame, head_only, whole_index=not isinstance(frame.index, pd.RangeIndex))
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise UserError(f"it is not readable Parquet ({reason}); copy or export it again") from None
    cells.notes.insert(0, "Read as Parquet.")
    return cells
