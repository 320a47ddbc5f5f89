"""From a user's new rows to a model's raw cases, a piece at a time, compared with the training rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tensorrail.custom.features import transform
from tensorrail.data.reading.typed import Piece, typed_pieces
from tensorrail.data.schema import Schema
from tensorrail.data.sources.columns import input_values
from tensorrail.evaluation.novelty import Tally
from tensorrail.settings.reading import Reading
from tensorrail.tasks.prediction import Query
from tensorrail.tasks.tables.categories import CategoryCoder
from tensorrail.tasks.tables.encoding import raw_cases


class NewRows:
    def __init__(self, schema: Schema) -> None:
        self._step, self._inputs = schema.feature_step, schema.inputs
        self._names = schema.input_names
        self._keys = [column for column in schema.columns if column.role == "key"]
        self._coders = {each.name: CategoryCoder(each.categories) for each in self._inputs if each.categories}
        spellings = self._step.spellings if self._step else {}
        self._spellers = {name: CategoryCoder(own) for name, own in spellings.items()}

    def read(self, query: Query) -> Iterator[tuple[Piece, Any]]:
        """Each piece as it was read, and its raw cases. The rows are judged together, at the last piece."""
        step, noted = self._step, set[str]()
        needed, optional = ([], [*step.columns, *self._keys]) if step else (self._inputs, self._keys)
        unused = [each for each in step.columns if each.name not in self._names] if step else []
        tallies = {column.name: Tally(column) for column in (*unused, *self._inputs)}
        pieces = typed_pieces(query.data, needed, optional, query.reading, query.hint)
        for number, piece in enumerate(pieces):
            query.note(*(piece.notes if not number and piece.done == 1 else _new_notes(piece, noted)))
            cells = piece.columns | self._transformed(piece)
            codes = {name: coder.codes(cells[name]) for name, coder in self._coders.items()}
            for name in tallies.keys() & cells.keys():
                unseen = codes[name] < 0 if name in codes else None
                tallies[name].add(cells[name], piece.lines, piece.units.get(name), unseen)
            if piece.done == 1:
                query.judge([finding for tally in tallies.values() for finding in tally.findings()])
            elif not number and not query.force:
                found = (
                    each.text for tally in tallies.values() for each in tally.findings() if each.objection
                )
                query.note(*(f"So far, {text}. If the rest is alike, it will be refused." for text in found))
            yield piece, self._raw(cells | codes, len(piece.lines))

    def _transformed(self, piece: Piece) -> dict[str, Any]:
        """What a feature step makes of it. The step is given all of a file's columns, and may need few."""
        if not self._step:
            return {}
        mended = {
            name: speller.respelled(piece.columns[name])
            for name, speller in self._spellers.items()
            if name in piece.columns
        }
        piece = replace(piece, columns=piece.columns | mended)
        given = piece.frame([column.name for column in self._step.columns if column.name in piece.columns])
        return next(typed_pieces(transform(self._step, [given]), self._inputs, [], Reading())).columns

    def _raw(self, cells: dict[str, Any], rows: int) -> Any:
        texts = {
            column.name: cells[column.name].fill_null("").to_numpy(zero_copy_only=False)
            for column in self._inputs
            if column.type == "text"
        }
        values, _ = input_values(
            {name: np.zeros(rows) if name in texts else cells[name] for name in self._names}, rows
        )
        return raw_cases(values, list(texts.values()))


def _new_notes(piece: Piece, noted: set[str]) -> Iterator[str]:
    """Of a long file, each kind of note is shown once. Its counts are those of one piece."""
    for note in piece.notes:
        column, _, rest = note.rpartition("': ")
        if (kind := column + re.sub(r"s?\b \(.*|[\d,]|'.*", "", rest)) not in noted:
            noted.add(kind)
            yield (
                f"In lines {piece.lines[0]} to {piece.lines[-1]}: {note}" if re.search(r"\d", rest) else note
            )
