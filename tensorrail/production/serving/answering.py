"""Answer one request, by the code that answers `predict`."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from starlette.exceptions import HTTPException

from tensorrail.data.reading.cells import CellError
from tensorrail.data.reading.files import Source, is_plain_text
from tensorrail.data.reading.rows import Row, row_cells
from tensorrail.data.reading.writing import spell
from tensorrail.errors import UserError
from tensorrail.production.serving.bodies import Body, Upload, decode_images, parse_json, parse_options
from tensorrail.tasks.prediction import Prediction, new_query

MOST_VALUES = 2_000_000  # In one answer, which can be far larger than its request.
LINE = re.compile(r"\bline(s? \d)")
Answers = tuple[list[dict[str, Any]], list[str]]  # The predictions, and the notes.


def answer(task: Prediction, body: Body) -> Answers:
    if body.files:
        return _of_files(task, body.files, body.future, body.options)
    rows, future, options = parse_json(body.json)
    try:
        predictions, notes = _of_rows(task, rows, future, body.options | options)
    except UserError as error:
        error.args = (LINE.sub(r"row\1", str(error)),)
        raise
    return predictions, [LINE.sub(r"row\1", note) for note in notes]


def _of_rows(task: Prediction, rows: list[Row], future: list[Row] | None, options: dict[str, Any]) -> Answers:
    if task.schema.image_shape:
        return _of_files(task, decode_images(rows), None, options)
    # A series' future rows have no target.
    used, may_lack = [column.name for column in task.given], bool(task.schema.calendar)
    ahead = row_cells(future, used, may_lack) if future else None
    return _ask(task, row_cells(rows, used, may_lack), ahead, options)


def _of_files(
    task: Prediction, files: list[Upload], future: Upload | None, options: dict[str, Any]
) -> Answers:
    with _saved([*files, *filter(None, [future])]) as paths:
        if task.schema.image_shape:
            predictions, notes = _ask(task, paths[0].parent, paths[-1] if future else None, options)
            return [row | {"file": name} for row, (name, _) in zip(predictions, files, strict=True)], notes
        if len(files) > 1:
            raise UserError(f"this model takes one CSV file at a time, found {len(files)}")
        # What is packed can be a thousand times larger than the limit on a body.
        if packed := [path for path in paths if not is_plain_text(path)]:
            raise UserError(
                f"{packed[0]} is not plain CSV; for xlsx, Parquet or gzip use `tensorrail predict`"
            )
        return _ask(task, paths[0], paths[1] if future else None, options)


@contextmanager
def _saved(uploads: list[Upload]) -> Iterator[list[Path]]:
    """The files on disk, in their order. The sender's names for them appear in errors, and in no path."""
    with tempfile.TemporaryDirectory() as folder:
        # Readers go by a file's content. The suffix is for the listing of a folder of images.
        paths = [Path(folder, f"{number:09}.png") for number in range(len(uploads))]
        for path, (_, content) in zip(paths, uploads, strict=True):
            path.write_bytes(content)
        try:
            yield paths
        except UserError as error:
            ours = re.compile(rf"{re.escape(folder)}.(\d{{9}})\.png")
            message = ours.sub(lambda path: uploads[int(path[1])][0], str(error))
            found = ours.match(str(error))
            if found and "as an image" in message:
                raise CellError(message, "image", int(found[1]) + 1) from None
            error.args = (message,)
            raise


def _ask(task: Prediction, data: Source, future: Source | None, given: dict[str, Any]) -> Answers:
    options, notes = parse_options(given), list[str]()
    changes = {**(options.model_extra or {}), "future": future}
    query = new_query(task.predictor, data, options.steps, options.force, changes)
    rows: list[dict[str, Any]] = []
    for piece in task.arrays(replace(query, notes=notes)):
        if (len(rows) + max(map(len, piece.values()))) * len(piece) > MOST_VALUES:
            raise HTTPException(413, f"the answer would have over {MOST_VALUES:,} values; send fewer rows")
        rows += _records(piece)
    return rows, notes


def _records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A forecast's times are spelled as in CSV."""
    cells = [
        (spell(each) if isinstance(each, pd.Series) and each.dtype.kind in "MO" else each).tolist()
        for each in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
