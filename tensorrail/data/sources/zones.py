"""Offsets from UTC, so that every file of a series gives the same instants."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tensorrail.data.calendars.calendar import DAY, Calendar
from tensorrail.data.reading.clocks import zone_offsets
from tensorrail.data.reading.table import Table
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError


def on_model_clock(table: Table, time: str, calendar: Calendar) -> np.ndarray:
    """A file's times at the offset that the model learned its hours on."""
    times, offsets = table.frame[time].to_numpy(), zone_offsets(table.units.get(time))
    dated = times.dtype.kind == "M"
    if dated == (calendar.unit == "number") and not calendar.numbered_weeks:
        raise UserError(f"{time!r} must hold {'numbers' if dated else 'dates'}, as in training")
    if (
        offsets is None or calendar.offsets is None or calendar.closed
    ):  # Opening hours follow the local clock.
        return times
    return times + np.timedelta64(calendar.offsets[0] - offsets[0], "s")


def with_zone(dataset: Dataset, table: Table, trained: bool, note: Callable[[str], None]) -> Dataset:
    """The dataset with a calendar that shows times at the file's latest offset."""
    calendar, times, _ = dataset.timeline()
    time = str(dataset.schema.name_of("time"))
    offsets = zone_offsets(table.units.get(time))
    if trained:
        if calendar.offsets is None:
            return dataset
        kept = offsets if offsets is None or calendar.closed else (calendar.offsets[0], offsets[1])
        calendar = calendar.model_copy(update={"offsets": kept})
    elif calendar.to_midnight is not None:
        note(f"Column {time!r}: the times are local midnights on another clock; read as the local days.")
    elif offsets and calendar.seconds < DAY:
        calendar = calendar.model_copy(update={"offsets": offsets})
    elif offsets and not (times % DAY).any():  # A later file may reach into summer time.
        calendar = calendar.model_copy(update={"to_midnight": 0})
    return replace(dataset, schema=dataset.schema.model_copy(update={"calendar": calendar}))
