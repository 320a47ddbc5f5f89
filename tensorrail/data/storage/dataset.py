"""A dataset, as `ingest` and `normalize` write it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from tensorrail.data.calendars.activity import closed_slots, skips_steps, week_slots
from tensorrail.data.calendars.calendar import Calendar
from tensorrail.data.calendars.public_holidays import HOLIDAY_COLUMNS
from tensorrail.data.schema import Schema
from tensorrail.data.storage.folders import Folder, Record
from tensorrail.errors import UserError
from tensorrail.phrases import listed


class Part(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


LEFT_OUT = -1  # In place of a Part, for a copy of a held-out row.


class Scaler(Record):
    """(value − center) / scale, with one entry for each column or one for all."""

    center: list[float] = [0.0]
    scale: list[float] = [1.0]


class Scaling(Record):
    """What `normalize` learned from the training rows. The model applies it, so it takes raw values."""

    inputs: Scaler = Scaler()
    target: Scaler = Scaler()
    logarithm: bool = False  # Of the target.
    incomplete: list[int] = []  # Numeric columns with missing cells; each gets an input that says so.
    tracking: list[int] = []  # A series' columns that are in the target's units and move with it.
    never_negative: bool = False  # Of a series' target.
    usual_change: float = 0.0  # Its mean step in a middling series, for one whose own history tells nothing.


class Labels(Record):
    """The text that codes stand for, as the file spelled it. "" is missing."""

    inputs: dict[str, list[str]] = {}  # For each text column.
    groups: list[str] = [""]  # Each series' name: its keys, joined.
    keys: dict[str, list[str]] = {}  # For each key column, its value in each series.


@dataclass(frozen=True)
class Dataset(Folder):
    """Rows in their own units.

    values: [rows, inputs] float64, with NaN for missing and codes into `labels` for text;
        or [rows, height, width, channels] uint8.
    targets: [rows] numbers or class codes. NaN marks a gap in a series.
    parts: [rows] of Part. Before the split, all are TRAIN but a source's own held-out rows.
    lines: [rows] for a table file, each row's line in it.
    names: [rows] UTF-8 bytes: each row's ID or else its entity, or each image's file.
    hashes: [rows] uint64 of each row's entity, ID or content, which decides its side of the split.
    times, groups: [rows] for a series, sorted by group and then time. A table may have times, and
        entities as its groups.
    future: [series, steps, known columns] as in `values`, for the steps after each series' last row.
    planned: [series, steps] of bool: where the file gave that future. None if it is holidays alone.
    planned_times: [series, steps], for a series at irregular times: the times of that future.
    ended: [series] of bool, if any series stopped before the others. Those get no forecast.
    """

    schema: Schema
    values: np.ndarray
    targets: np.ndarray
    parts: np.ndarray
    labels: Labels = field(default_factory=Labels)
    scaling: Scaling = field(default_factory=Scaling)
    lines: np.ndarray | None = None
    names: np.ndarray | None = None
    hashes: np.ndarray | None = None
    times: np.ndarray | None = None
    groups: np.ndarray | None = None
    future: np.ndarray | None = None
    planned: np.ndarray | None = None
    planned_times: np.ndarray | None = None
    ended: np.ndarray | None = None

    def keys(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """How a user finds those rows: by line in the file, or else counting from 1; and by ID or file."""
        keys = {"row": rows + 1 if self.lines is None else self.lines[rows]}
        if self.names is not None and (key := self.schema.name_of("key") or self.schema.name_of("entity")):
            keys[key + "_" * (key in keys)] = np.strings.decode(self.names[rows], errors="replace")
        return keys

    def timeline(self) -> tuple[Calendar, np.ndarray, np.ndarray]:
        """A series' calendar, times and groups."""
        assert self.schema.calendar is not None and self.times is not None and self.groups is not None
        return self.schema.calendar, self.times, self.groups

    def bounds(self, rows: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """For each of those rows, the first row of its series and the row after its last."""
        groups = self.timeline()[2]
        edges = np.searchsorted(groups, np.arange(groups[-1] + 2, dtype=groups.dtype)).astype(np.int32)
        return edges[:-1][groups[rows]], edges[1:][groups[rows]]

    def series_keys(self) -> dict[str, np.ndarray]:
        """For each key column, its value in each series."""
        names = self.schema.names_of("entity")
        return {name: np.array(self.labels.keys.get(name, self.labels.groups), object) for name in names}

    def name_series(self, series: Sequence[int] | np.ndarray) -> str:
        """For messages."""
        if not self.schema.name_of("entity"):
            return "the series"
        return listed([self.labels.groups[number] for number in series])

    @property
    def running(self) -> np.ndarray:
        """[series] of bool: those that get a forecast."""
        return np.ones(len(self.labels.groups), bool) if self.ended is None else ~self.ended

    def last_times(self) -> np.ndarray:
        _, times, groups = self.timeline()
        return times[np.searchsorted(groups, np.arange(groups[-1] + 1, dtype=groups.dtype), side="right") - 1]

    def future_times(self, steps: int) -> np.ndarray:
        """[series, steps], after each series' last row."""
        calendar, planned = self.timeline()[0], self.planned_times
        if planned is not None:
            return np.hstack([planned, calendar.future(planned[:, -1], steps)])[:, :steps]
        distinct, series = np.unique(self.last_times(), return_inverse=True)
        return calendar.future(distinct, steps)[series]

    def closed(self, times: np.ndarray, series: np.ndarray) -> np.ndarray:
        """Where a series never opens, as on a shop's Sundays. `series` has the leading axes of `times`."""
        if self._closed_slots is None:
            return np.zeros(np.shape(times), bool)
        series = np.reshape(series, np.shape(series) + (1,) * (np.ndim(times) - np.ndim(series)))
        return self._closed_slots[series, week_slots(self.timeline()[0], times)]

    def future_given(self, steps: int) -> np.ndarray:
        """[series, steps] of bool: where the future lacks nothing: it is planned, or the series is closed."""
        given = np.zeros((len(self.labels.groups), steps), bool)
        if self.planned is None:
            given[:, : steps if self.future is None else self.future.shape[1]] = True
            return given
        given[:, : self.planned.shape[1]] = self.planned[:, :steps]
        return given | self.closed(self.future_times(steps), np.arange(len(given)))

    def require_future(self, steps: int) -> None:
        """Refuse a forecast of that many steps if a running series lacks its known columns for any."""
        if self.future is None:
            return
        missing = ~self.future_given(steps) & self.running[:, None]
        if missing.any() and self.planned is None:
            raise UserError(
                f"holidays are listed for {self.future.shape[1]:,} steps, not {steps:,}; forecast fewer"
            )
        if missing.any() and skips_steps(self.timeline()[0], self.targets):  # Then its plan may do so too.
            missing &= (self.future_given(self.future.shape[1]).sum(axis=1) < steps)[:, None]
        if missing.any():
            raise UserError(self._lacking(missing))

    def _lacking(self, missing: np.ndarray) -> str:
        series, steps, schema = np.flatnonzero(missing.any(axis=1)), missing.shape[1], self.schema
        times = self.timeline()[0].spell(self.future_times(steps)[series[0], missing[series[0]]])
        shown = ", ".join(times if len(times) <= 5 else [*times[:2], "…", times[-1]])
        known = schema.names_of("known")[: -len(HOLIDAY_COLUMNS) if schema.country else None]
        others = f", and rows are missing for {self.name_series(series[1:])} too" if len(series) > 1 else ""
        return (
            f"future rows with {listed(known)} are needed for {steps:,} step(s), but "
            f"{self.name_series(series[:1])} lacks {len(times):,} ({shown}){others}; add them to the file "
            f"with an empty {schema.target.name!r}, or give them to `predict` as --future FILE"
        )

    @cached_property
    def _closed_slots(self) -> np.ndarray | None:
        return closed_slots(*self.timeline(), self.targets)

    @classmethod
    def read_records(cls, folder: Path) -> dict[str, Record]:
        if not (folder / "meaning.json").exists():
            return super().read_records(folder)
        from tensorrail.data.storage import format1

        return format1.dataset_records(format1.read(folder / "meaning.json"))
