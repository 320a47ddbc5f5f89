"""What a dataset's arrays stand for. A model keeps its dataset's schema, and asks for columns by it."""

from typing import Any, Literal, Self

from tensorrail.data.calendars.calendar import Calendar
from tensorrail.data.storage.folders import Record

# `past` is known up to a series' latest row. `known` is known in advance, as all of a table's inputs are.
ColumnRole = Literal["key", "entity", "time", "target", "past", "known"]
PERCENTILES = (0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100)


class Summary(Record):
    """A column's training values."""

    missing: float = 0.0  # A share of the rows.
    percentiles: dict[int, float] = {}  # Of a column of numbers, at PERCENTILES.
    shares: list[float] = []  # Of each category.


class Column(Record):
    name: str
    role: ColumnRole
    type: Literal["number", "category", "time", "text", "image"]  # A time is seconds since 1970.
    unit: str | None = None  # As the file spelled it: kg, % or $.
    categories: list[str] = []  # Those that a model tells apart, or a target's classes. "" is missing.
    summary: Summary | None = None


Ranges = dict[str, tuple[float, float]]


def ranges_of(columns: list[Column]) -> Ranges:
    """The lowest and the highest training value of each column of numbers."""
    known = {column.name: column.summary.percentiles for column in columns if column.summary}
    return {name: (values[0], values[100]) for name, values in known.items() if values}


class FeatureStep(Record):
    """The user's `transform`, with a copy of its code, so that a later edit changes no model's answers."""

    path: str
    files: dict[str, bytes]
    columns: list[Column]  # What it was given. The schema's inputs are what it gave back.
    spellings: dict[str, list[str]] = {}  # The values that it was given, of each text column that has few.


class Schema(Record):
    task: str
    columns: list[Column]
    image_shape: list[int] = []  # Height, width and channels.
    pixel_range: tuple[int, int] = (0, 2**16 - 1)  # The values of a 16-bit image that become 0 and 255.
    calendar: Calendar | None = None
    every: str | None = None  # The period that a log of events is summed into.
    country: str | None = None  # Its public holidays are the last known columns.
    reading: dict[str, Any] = {}  # How the file was read, where that is not the default.
    feature_step: FeatureStep | None = None

    @property
    def inputs(self) -> list[Column]:
        """The columns of a dataset's values, in order. A series has its target first."""
        roles = ("target", "past", "known") if self.calendar else ("known",)
        return [column for column in self.columns if column.role in roles and column.type != "image"]

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def target(self) -> Column:
        return next(column for column in self.columns if column.role == "target")

    @property
    def classes(self) -> list[str]:
        return self.target.categories

    def name_of(self, role: ColumnRole) -> str | None:
        return next((column.name for column in self.columns if column.role == role), None)

    def names_of(self, role: ColumnRole) -> list[str]:
        return [column.name for column in self.columns if column.role == role]

    def with_columns(self, **changes: dict[str, Any]) -> Self:
        """A copy with fields changed by column name, as in `with_columns(unit={"mass": "kg"})`."""
        columns = [
            column.model_copy(
                update={field: new[column.name] for field, new in changes.items() if column.name in new}
            )
            for column in self.columns
        ]
        return self.model_copy(update={"columns": columns})
