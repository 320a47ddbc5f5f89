"""Write answers that come in pieces to a file, or print them, whole or not at all."""

import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa

from tensorrail.data.reading.writing import write_csv
from tensorrail.errors import UserError
from tensorrail.files import whole_file
from tensorrail.phrases import counted
from tensorrail.production.workbook import write_workbook

QUIET_SECONDS = 5
Frames = Iterator[pd.DataFrame]


def _write_csv(frames: Frames, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        _write_text(frames, file)


def _write_parquet(frames: Frames, path: Path) -> None:
    import pyarrow.parquet  # Slow to import.

    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in frames)
    first = next(tables)
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


WRITERS: dict[str, Callable[[Frames, Path], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": write_workbook,
}


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Before any work is done."""
    if path.is_dir():
        raise UserError(f"--output {path} is a folder; name a file")
    if path.suffix.lower() not in WRITERS:
        raise UserError(f"--output {path} should end in one of {', '.join(WRITERS)}")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise UserError(f"--output {path} would replace the data; name another file")


def write_answers(pieces: Iterable[tuple[pd.DataFrame, float]], path: Path | None) -> None:
    """Each piece comes with the share that is done. With no `path`, CSV is printed."""
    sizes: list[int] = []
    frames = _with_progress(pieces, sizes)
    if path is None:
        with tempfile.SpooledTemporaryFile(2**24, "w+", encoding="utf-8", newline="") as held:
            _write_text(frames, held)  # type: ignore[arg-type]
            held.seek(0)
            shutil.copyfileobj(held, sys.stdout)
        return
    with whole_file(path.resolve()) as partial:  # A link goes on pointing at its file.
        if path.exists():  # A private file stays so.
            partial.touch(mode := stat.S_IMODE(path.stat().st_mode) | stat.S_IWUSR)
            partial.chmod(mode)
        WRITERS[path.suffix.lower()](frames, partial)
    print(f"Wrote {counted(sum(sizes), 'row')} to {path}.", file=sys.stderr)


def _write_text(frames: Frames, file: TextIO) -> None:
    for number, frame in enumerate(frames):
        write_csv(frame, file, header=not number)


def _with_progress(pieces: Iterable[tuple[pd.DataFrame, float]], sizes: list[int]) -> Frames:
    shown = time.monotonic()
    for frame, done in pieces:
        sizes.append(len(frame))
        if done < 1 and time.monotonic() > shown + QUIET_SECONDS:
            shown = time.monotonic()
            print(f"Predicted {sum(sizes):,} rows ({done:.0%}).", file=sys.stderr, flush=True)
        yield frame
