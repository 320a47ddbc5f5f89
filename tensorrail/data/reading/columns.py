"""Decide, once for each column, whether it holds numbers, times or text, and hold every cell to that."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.cells import Cells, ColumnCells, matches, quoted, sample
from tensorrail.data.reading.clocks import Zone, local_times, offsets_of, on_clock, one_zone, time_of_day
from tensorrail.data.reading.codes import NEGATIVE, codes_among, codes_below
from tensorrail.data.reading.conventions import Conventions, by_column
from tensorrail.data.reading.counters import as_times
from tensorrail.data.reading.dates import CLOCK, DOTTED_MONTH, FIRST_SHORT_YEAR
from tensorrail.data.reading.kinds import TIME_NAME, kind_of
from tensorrail.data.reading.labels import RARER, composed, one_spelling
from tensorrail.data.reading.missing import MISSING_IN_NUMBERS, MISSING_IN_TEXT
from tensorrail.data.reading.numbers import Decimal, has_numbers, parse_numbers, plain_numbers, shown_decimal
from tensorrail.data.reading.times import iso_times, parse_stamps, respelled, without_offset
from tensorrail.data.reading.writing import spell
from tensorrail.data.schema import Ranges
from tensorrail.errors import UserError
from tensorrail.phrases import counted
from tensorrail.settings.reading import Reading

# A `spare` column in doubt stays text. A `label` keeps its slips of spelling, `verbatim` text also keeps NA,
# and a `key`, which names a series or a row, even keeps what the setting `missing` lists.
Role = Literal["any", "spare", "text", "label", "verbatim", "key", "number", "time"]
FLAG = "(?i:true|false|yes|no)"
PLAIN = re.compile("[!-~]([ -~]*[!-~])?")  # ASCII, with no padding.
NO_CODES = "none"  # As a column's entry in `missing`: its -999 is a number.
MEND = "mend it, or list it in `missing`"
MEND_OR_TEXT = "mend it, list it in `missing`, or list the column in `text_columns`"


class Converter:
    """Gives the columns of one file their types, and keeps notes on what it did."""

    def __init__(self, cells: Cells, reading: Reading, hint: Reading | None) -> None:
        self.cells, self.reading = cells, reading
        self.conventions = Conventions(cells, reading, hint)
        self._own_marks = by_column(reading.missing, cells.names)
        self.notes: list[str] = []
        self.units: dict[str, str] = {}
        self.clocks: dict[str, str] = {}  # For a column of times that a model takes: its unit in training.
        # For a model's new rows: each column's range in training, which takes the place of the other rows.
        self.ranges: Ranges | None = None
        self.doubts: dict[str, UserError] = {}

    def convert(self, position: int, role: Role) -> Any:
        """The column as float64, datetime64 or pandas text."""
        return for_pandas(self.array(position, role))

    def array(self, position: int, role: Role) -> np.ndarray | pa.Array:
        """The same, with text as Arrow holds it."""
        if role not in ("text", "label", "verbatim", "key"):
            column = self._column(position)
            try:
                if column.cells.type != pa.string():
                    return self._typed(column, role)
                if (values := self._values(column, role, position in self.cells.points)) is not None:
                    return values
            except UserError as doubt:
                if role != "spare":
                    raise
                self.notes.append(f"Kept as text: {doubt}.")
        return self.text(position, role)

    def text(self, position: int, role: Role = "text") -> pa.Array:
        marks = self._marks(self.cells.names[position])
        if _needs_no_reading(pieces := self.cells.columns[position], marks):
            return pieces.chunk(0)
        column = self._column(position)
        if column.cells.type != pa.string():
            column = replace(column, cells=spell(pd.Series(self._typed(column, "any"))).fill_null(""))
        missing = {"key": frozenset[str](), "verbatim": marks}.get(role, MISSING_IN_TEXT | marks)
        cells, notes = self._without(column, missing | {""})
        self.notes += notes
        if role in ("key", "verbatim"):
            return cells
        cells = composed(cells)
        if role != "label":
            cells, remarks = one_spelling(cells)
            self._note(column.name, *remarks)
        return cells

    def _marks(self, name: str) -> frozenset[str]:
        """What `missing` lists for all columns, and for this one."""
        own = set(self._own_marks.get(name, ())) - {NO_CODES}
        return frozenset(map(str.strip, self.reading.missing)) | own

    def _column(self, position: int) -> ColumnCells:
        pieces = self.cells.columns[position]
        cells = pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()
        trimmed = pc.utf8_trim_whitespace(cells) if cells.type == pa.string() else cells
        return ColumnCells(self.cells.names[position], trimmed, self.cells.lines)

    def _typed(self, column: ColumnCells, role: Role) -> np.ndarray:
        if column.cells.null_count:
            self._note(column.name, f"{counted(column.cells.null_count, 'missing cell')}.")
        if column.cells.type == pa.float64():
            return self._finish(column.name, column.cells.to_numpy(zero_copy_only=False), role)
        if role == "number":
            if (known := np.asarray(column.cells.is_valid())).any():
                raise column.refusal(known, "is a time", "choose a column of numbers")
            return np.full(len(known), np.nan)
        utc = column.cells.to_numpy(zero_copy_only=False)
        if not column.cells.type.tz:
            return utc
        local = pc.local_timestamp(column.cells).to_numpy(zero_copy_only=False)
        times, zone = self._on_one_clock(column.name, local, local - utc)
        self._keep(column.name, zone)
        return times

    def _values(self, column: ColumnCells, role: Role, points: bool) -> np.ndarray | None:
        """Numbers or times; None for text."""
        # A counter may start at 0 even where a value of 0 means missing.
        missing = self._marks(column.name) - ({"0"} if role == "time" else set())
        cells, notes = self._without(column, MISSING_IN_NUMBERS | missing)
        column, some = replace(column, cells=cells), sample(cells, 200)
        free = role in ("any", "spare")
        dated = role == "time" or (free and TIME_NAME.search(column.name))
        if dated and len(some) and matches(some, DOTTED_MONTH).all():
            values = self._times(column, role)
        elif role == "time" and len(some) and matches(some, CLOCK).mean() > 0.5:
            values = time_of_day(column)
        elif plain_numbers(some) is not None:
            values = None if free and _are_codes(some) else self._numbers(column, role, points)
        elif role == "number" and _are_flags(some):
            flags = pc.replace_substring_regex(cells, "(?i)^(true|yes)$", "1")
            flags = pc.replace_substring_regex(flags, "(?i)^(false|no)$", "0")
            values = self._numbers(replace(column, cells=flags), role, points)
        elif role != "number" and _are_times(some):
            values = self._times(column, role)
        elif not free or has_numbers(some):
            values = self._numbers(column, role, points)
        else:
            values = None
        if values is not None:
            self.notes += notes
        return values

    def _numbers(self, column: ColumnCells, role: Role, points: bool) -> np.ndarray | None:
        decimal, note = ("point", None) if points else self.conventions.decimal(column)
        numbers, unit, scaled = parse_numbers(column.cells, decimal)
        wrong = np.isnan(numbers) & np.asarray(column.cells.is_valid())
        if wrong.any():
            self._note(column.name, _check_words(column, numbers, wrong, role, decimal))
            return None
        self.units[column.name] = unit
        self._note(column.name, note, unit and f"Took {unit!r} off the numbers.")
        self._note(column.name, "Multiplied out scales such as K and M." * scaled)
        return self._finish(column.name, numbers, role)

    def _finish(self, name: str, numbers: np.ndarray, role: Role) -> np.ndarray:
        unusable = np.isinf(numbers)
        if role != "time" and (marks := self._marks(name)):  # So that -999 also finds -999.0.
            unusable |= np.isin(numbers, parse_numbers(pa.array(marks, pa.string()), "point")[0])
        if unusable.any():
            self._note(
                name, f"Took {numbers[unusable][0]:g} as missing in {counted(unusable.sum(), 'cell')}."
            )
            numbers = np.where(unusable, np.nan, numbers)
        if role == "time" and (found := as_times(name, numbers)):
            self._note(name, f"Read as {found[1]}.")
            return found[0]
        return numbers if role == "time" else self._without_codes(name, numbers, role)

    def _without_codes(self, name: str, numbers: np.ndarray, role: Role) -> np.ndarray:
        if self.ranges is None:
            codes = codes_among(
                name, numbers, positive=role != "spare"
            )  # That may be a key, or a planned price.
        elif name in self.ranges and np.fmin.reduce(numbers, initial=0) <= max(NEGATIVE):
            codes = {code: True for code in codes_below(name, *self.ranges[name]) if code in numbers}
        else:
            codes = {}
        if not codes or NO_CODES in self._own_marks.get(name, ()):
            return numbers
        real = f"if it is real, list {f'{name}={NO_CODES}'!r} in `missing`"
        for code, sure in codes.items():
            coded, entry = numbers == code, f"{name}={code:.10g}"
            self.conventions.entries["missing"].append(entry)
            cells = counted(coded.sum(), "cell")
            self._note(name, f"Took {code:.10g} as missing in {cells}, as it is far from the rest; {real}.")
            if not sure:
                column = ColumnCells(name, spell(pd.Series(numbers)), self.cells.lines)
                advice = f"if it means missing, list {entry!r} in `missing`, and {real}"
                problem = (
                    "is far above the other values" if code > 0 else "is below 0, unlike the other values"
                )
                self.doubts[name] = column.refusal(coded, problem, advice)
        return np.where(np.isin(numbers, list(codes)), np.nan, numbers)

    def _times(self, column: ColumnCells, role: Role) -> np.ndarray | None:
        cells, offset = without_offset(column.cells)
        if (times := iso_times(cells)) is not None:
            zone = one_zone(offset) if offset else Zone()
            if offset and column.name in self.clocks:
                times, zone = self._on_one_clock(column.name, times, offsets_of(offset, len(times)))
            self._keep(column.name, zone)
            return times
        stamps = parse_stamps(column.cells)
        order, first, free = self.conventions.order(column, stamps), FIRST_SHORT_YEAR, role != "time"
        if stamps.short.any():
            first = self.conventions.first_year(column, stamps.short_years(order), of_a_series=not free)
            stamps = stamps if first == FIRST_SHORT_YEAR else parse_stamps(column.cells, first)
        times, zone = self._on_one_clock(column.name, stamps.times(order), stamps.offsets)
        wrong = np.isnat(times) & np.asarray(column.cells.is_valid())
        if free and wrong.sum() >= (~np.isnat(times)).sum():
            return None
        if wrong.any():
            advice = "check `date_order`, " * bool(self.reading.date_order) + (MEND_OR_TEXT if free else MEND)
            raise column.refusal(wrong, "is not a date like the rest", advice)
        self._keep(column.name, zone)
        if stamps.short.any():
            self._note(column.name, f"Two-digit years are taken as {first} to {first + 99}.")
        return times

    def _on_one_clock(self, name: str, times: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, Zone]:
        if name in self.clocks:
            return on_clock(times, offsets, self.clocks[name])
        return local_times(times, offsets)

    def _without(self, column: ColumnCells, missing: frozenset[str]) -> tuple[pa.Array, list[str]]:
        """The cells with nulls for the values that mean missing, and a note on those that were there."""
        absent = pc.is_in(column.cells, pa.array(missing))
        if not absent.true_count:
            return column.cells, []
        found = ", ".join(
            quoted(cell) if cell else "empty" for cell in column.cells.filter(absent).unique().to_pylist()
        )
        note = f"Column {column.name!r}: {counted(absent.true_count, 'missing cell')} ({found})."
        return pc.if_else(absent, None, column.cells), [note]

    def _keep(self, name: str, zone: Zone) -> None:
        self._note(name, zone.note)
        self.units[name] = zone.unit

    def _note(self, name: str, *notes: str | None) -> None:
        self.notes += [f"Column {name!r}: {note[0].lower()}{note[1:]}" for note in notes if note]


def for_pandas(values: np.ndarray | pa.Array) -> Any:
    return values if isinstance(values, np.ndarray) else pd.array(values, dtype="str")


def _needs_no_reading(cells: pa.ChunkedArray, marks: frozenset[str]) -> bool:
    """A short cut for a request's few plain words: too few for one to be a slip, and none is missing."""
    return (
        len(cells) <= RARER
        and cells.num_chunks == 1
        and all(
            isinstance(cell, str)
            and PLAIN.fullmatch(cell)
            and cell not in MISSING_IN_TEXT
            and cell not in marks
            for cell in cells.to_pylist()
        )
    )


def _check_words(
    column: ColumnCells, numbers: np.ndarray, wrong: np.ndarray, role: Role, decimal: Decimal
) -> str | None:
    """Refuse words among measurements. Among a few levels (1, 2, 3+) or codes they make it text: say so."""
    good, words = numbers[np.isfinite(numbers)], column.cells.filter(wrong)
    kinds, mostly, forced = len(words.unique()), len(good) > len(words), role in ("number", "time")
    measured = (good % 1).any() and (mostly or kinds <= 5)
    rare = mostly and len(words) <= max(2, len(good) / 200)
    if not (forced or measured or rare or (kinds <= 20 and len(np.unique(good)) > 20)):
        example = f"{quoted(words[0].as_py())} on line {column.lines[wrong.argmax()]}"
        return f"Read as text, as it mixes numbers with words such as {example}." if len(good) else None
    if shown_decimal(words[:1]) not in (None, "either", decimal):
        raise column.refusal(wrong, f"is not a number with a decimal {decimal}", "mend it, or set `decimal`")
    problem = "is not a time" if role == "time" else "is not a number" + " like the rest" * bool(len(good))
    raise column.refusal(wrong, problem, MEND if forced else MEND_OR_TEXT)


def _are_flags(cells: pa.Array) -> bool:
    """Among measurements, a `no` is a faulty cell and not 0."""
    return bool(matches(cells, FLAG).any() and matches(cells, rf"{FLAG}|[01](\.0)?|\D*").all())


def _are_codes(cells: pa.Array) -> bool:
    """Whole numbers that a float would spoil: 007, or an ID of twenty digits."""
    return bool(matches(cells, r"0\d\d+|\d{17,}").any() and matches(cells, r"\d+").all())


def _are_times(cells: pa.Array) -> bool:
    if len(cells) and iso_times(cells) is not None:
        return True
    kinds = Counter(kind_of(cell) for cell in respelled(cells).to_pylist())
    return kinds["time"] > kinds["number"] and 2 * kinds["time"] >= len(cells)
