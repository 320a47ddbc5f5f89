"""A dataset, as `ingest` and `normalize` write it."""

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np

from tensorrail.data.calendars.calendar import Calendar
from tensorrail.data.schema import Schema
from tensorrail.data.storage.folders import Folder, Record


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
    groups: list[str] = [""]


@dataclass(frozen=True)
class Dataset(Folder):
    """Rows in their own units.

    values: [rows, inputs] float64, with NaN for missing and codes into `labels` for text;
        or [rows, height, width, channels] uint8.
    targets: [rows] numbers or class codes. NaN marks a gap in a series.
    parts: [rows] of Part. Before the split, all are TRAIN but a source's own held-out rows.
    lines: [rows] for a table file, each row's line in it.
    names: [rows] UTF-8 bytes: each row's ID, or each image's file.
    hashes: [rows] uint64 of each row's entity, ID or content, which decides its side of the split.
    times, groups: [rows] for a series, sorted by group and then time. A table may have times, and
        entities as its groups.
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

    def keys(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """How a user finds those rows: by line in the file, or else counting from 1; and by ID or file."""
        keys = {"row": rows + 1 if self.lines is None else self.lines[rows]}
        if self.names is not None and (key := self.schema.name_of("key")):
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

    @classmethod
    def read_records(cls, folder: Path) -> dict[str, Record]:
        if not (folder / "meaning.json").exists():
            return super().read_records(folder)
        from tensorrail.data.storage import format1

        return format1.dataset_records(format1.read(folder / "meaning.json"))
