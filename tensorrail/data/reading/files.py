"""Open a file of any known format as cells."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from tensorrail.data.reading.cells import Cells
from tensorrail.data.reading.delimited import read_delimited
from tensorrail.data.reading.frames import frame_cells
from tensorrail.data.reading.parquet import parquet_pieces, read_parquet
from tensorrail.data.reading.pieces import delimited_pieces
from tensorrail.data.reading.workbook import read_workbook
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading

ZIP, OLD_EXCEL, PARQUET, GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x1f\x8b"
Source = Path | pd.DataFrame | Cells  # Cells are the rows of a request.


def read_cells(source: Source, reading: Reading, head_only: bool = False, every_row: bool = False) -> Cells:
    """A file's format is told from its first bytes, since exports are often misnamed."""
    if isinstance(source, Cells):
        return source
    if isinstance(source, pd.DataFrame):
        return frame_cells(source, head_only)
    start = _start(source)
    if start.startswith((ZIP, OLD_EXCEL)):
        return read_workbook(source, reading, every_row)
    if start.startswith(PARQUET):
        return read_parquet(source, head_only)
    return read_delimited(source, reading, start.startswith(GZIP), head_only, every_row)


def read_pieces(source: Source, reading: Reading) -> Iterator[tuple[Cells, float]]:
    """Every row, in pieces of a bounded size, each with the share of the source that has then been read."""
    start = _start(source) if isinstance(source, Path) else b""
    if not isinstance(source, Path) or start.startswith((ZIP, OLD_EXCEL)):
        yield read_cells(source, reading, every_row=True), 1.0
    elif start.startswith(PARQUET):
        yield from parquet_pieces(source)
    else:
        yield from delimited_pieces(source, reading, start.startswith(GZIP))


def is_plain_text(path: Path) -> bool:
    return not _start(path).startswith((ZIP, OLD_EXCEL, PARQUET, GZIP))


def name_of(source: Source) -> str:
    if isinstance(source, Path):
        return str(source)
    return "the request" if isinstance(source, Cells) else "the data frame"


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Make whatever is wrong with a file a UserError that starts with its path."""
    path = name_of(source)
    try:
        yield
    except UserError as error:
        error.args = (f"{path}: {error}",)
        raise error from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise UserError(f"{path}: the gzip data is damaged or cut off; copy the file again") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}; give the path of a table file") from None


def _start(path: Path) -> bytes:
    if path.is_fifo():  # What was read of it would be missing from the next look.
        raise UserError("it is a pipe, which can be read only once; save it as a file")
    with path.open("rb") as file:
        return file.read(8)
