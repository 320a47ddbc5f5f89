"""A dataset, as `ingest` and `normalize` write it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from tensorrail.data.calendars.calendar import Calendar
from tensorrail.data.storage.folders import Folder, Record
from tensorrail.settings.dataset import TaskName
from tensorrail.settings.reading import Reading


class Part(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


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


class Meaning(Record):
    """What the arrays stand for."""

    task: TaskName
    target: str
    columns: list[str] = []  # Empty for images. A series has its target first.
    categories: dict[str, list[str]] = {}  # For each text column, what its codes mean. "" is missing.
    classes: list[str] = []
    shape: list[int]  # Of one row of values.
    time: str | None = None
    group: str | None = None
    series: list[str] = []  # The name of each group.
    calendar: Calendar | None = None
    reading: Reading = Reading()
    scaling: Scaling = Scaling()


@dataclass(frozen=True)
class Dataset(Folder):
    """Rows in their own units.

    values: [rows, columns] float64, with NaN for missing and codes for text (−1 for an unknown one);
        or [rows, height, width, channels] uint8.
    targets: [rows] numbers or class codes. NaN marks a gap in a series.
    parts: [rows] of Part. Before the split, all are TRAIN but a source's own test rows.
    lines: [rows] for a table file, each row's line in it.
    times, groups: [rows] for a series, sorted by group and then time. A table may have times too.
    """

    meaning: Meaning
    values: np.ndarray
    targets: np.ndarray
    parts: np.ndarray
    lines: np.ndarray | None = None
    times: np.ndarray | None = None
    groups: np.ndarray | None = None

    def places(self, rows: np.ndarray) -> np.ndarray:
        """How a user finds those rows: by line in the file, or else counting from 1."""
        return rows + 1 if self.lines is None else self.lines[rows]

    def timeline(self) -> tuple[Calendar, np.ndarray, np.ndarray]:
        """A series' calendar, times and groups."""
        assert self.meaning.calendar is not None and self.times is not None and self.groups is not None
        return self.meaning.calendar, self.times, self.groups

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the first row of its series and the row after its last."""
        groups = self.timeline()[2]
        sizes = np.bincount(groups)
        ends = np.cumsum(sizes)
        return (ends - sizes)[groups], ends[groups]
