"""Read a Parquet file, whose numbers and times need no parsing."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.body import unique_names
from tensorrail.data.reading.cells import Cells, check_size
from tensorrail.data.reading.layout import clean_name
from tensorrail.errors import UserError


def read_parquet(path: Path, head_only: bool) -> Cells:
    import pyarrow.parquet  # Slow to import, and most files are text.

    try:
        with path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream)
            size = file.metadata
            check_size(4 * size.num_rows * size.num_columns, size.num_columns)
            check_size(sum(size.row_group(group).total_byte_size for group in range(size.num_row_groups)))
            table = file.schema_arrow.empty_table() if head_only else file.read()
        table.validate(full=True)
        columns = {at: _plain(column) for at, column in enumerate(table.columns) if _is_flat(column.type)}
        names = [clean_name(name) for name in table.column_names]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        reason = " ".join(str(error).split())
        raise UserError(f"it is not readable Parquet ({reason}); copy or export it again") from None
    if not (size.num_rows and columns):
        raise UserError("it has no rows of data; check the export")
    notes = ["Read as Parquet."]
    notes += [
        f"Left out {name!r}, which holds lists or bytes."
        for at, name in enumerate(names)
        if at not in columns
    ]
    # This is what pandas calls an index that has no name.
    kept = unique_names(
        ["" if names[at].startswith("__index_level_") else names[at] for at in columns], notes
    )
    return Cells(kept, list(columns.values()), np.arange(1, len(table) + 1), notes)


def _is_flat(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats and times stay as they are; the rest becomes text, which keeps long whole numbers exact."""
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        # Through text, a 32-bit 0.1 stays 0.1.
        return column if column.type == pa.float64() else column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us", getattr(column.type, "tz", None)), safe=False)
    text = column.cast(pa.string())
    return (pc.utf8_capitalize(text) if pa.types.is_boolean(column.type) else text).fill_null("")
