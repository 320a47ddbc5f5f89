"""A series, or many, from a file with one time in each row."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tensorrail.data.reading.cells import counted
from tensorrail.data.reading.series import read_series
from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.storage.dataset import Dataset, Meaning
from tensorrail.errors import UserError
from tensorrail.settings.dataset import SeriesSource


def load(
    source: SeriesSource, path: Path, note: Callable[[str], None], known: Meaning | None = None
) -> Dataset:
    """`known` is what a model was trained on: its calendar holds, and its formats settle any doubt."""
    features = [
        name for name in source.features if name.strip().casefold() != source.target.strip().casefold()
    ]
    hint, calendar = (known.reading, known.calendar) if known else (None, None)
    table = read_series(path, source, source.time, source.target, features, source.group, hint)
    for line in table.notes:
        note(line)
    columns = {name: table.frame[name] for name in table.frame.columns}
    names = columns.pop(source.group) if source.group else None
    times = columns.pop(source.time).to_numpy()
    if calendar and (times.dtype.kind == "M") == (calendar.unit == "number"):
        raise UserError(
            f"{source.time!r} must hold {'numbers' if times.dtype.kind == 'M' else 'dates'}, as in training"
        )
    dataset = series_dataset(
        columns, times, names, time=source.time, group=source.group, reading=table.reading, calendar=calendar
    )
    if gaps := int(np.isnan(dataset.targets).sum()):
        note(f"Gaps: {counted(gaps, 'step')} with no value, masked and never filled in.")
    return dataset
