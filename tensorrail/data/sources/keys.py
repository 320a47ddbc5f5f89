"""The many series of one file: their keys, whether they share a step, and which have ended."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tensorrail.data.calendars.activity import ended_series
from tensorrail.data.calendars.calendar import as_dates
from tensorrail.data.calendars.checks import odd_steps
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.schema import Column
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError


def with_keys(dataset: Dataset, frame: pd.DataFrame, keys: Sequence[str]) -> Dataset:
    """`frame` has the dataset's rows but for its gaps."""
    if not keys:
        return dataset
    first = frame.iloc[np.flatnonzero(np.diff(_with_values(dataset)[1], prepend=-1))]
    cells = {key: first[key].tolist() for key in keys}
    names = [" / ".join(parts) for parts in zip(*cells.values(), strict=True)]
    columns = [*dataset.schema.columns, *(Column(name=key, role="entity", type="category") for key in keys)]
    return replace(
        dataset,
        schema=dataset.schema.model_copy(update={"columns": columns}),
        labels=dataset.labels.model_copy(update={"groups": names, "keys": cells}),
    )


def refuse_mixed_steps(dataset: Dataset) -> None:
    if len(dataset.labels.groups) == 1:
        return
    times, groups = _with_values(dataset)
    odd, usual = odd_steps(times, groups)
    if len(odd):
        dated = dataset.timeline()[0].unit != "number"
        steps = [
            infer_calendar(as_dates(own) if dated else own).description
            for own in (times[groups == odd[0]], times[groups == usual])
        ]
        raise UserError(
            f"the series have different steps: {dataset.name_series(odd)} ({steps[0]}) against "
            f"{dataset.name_series([usual])} ({steps[1]}); give each step a file of its own, "
            "or sum all to the longer one with `every`"
        )


def with_ended(dataset: Dataset, note: Callable[[str], None]) -> Dataset:
    """Mark the series that stopped before the others, unless their plan goes past the file's end."""
    calendar, times, _ = dataset.timeline()
    if len(dataset.labels.groups) == 1:
        return dataset
    ended = ended_series(calendar, *_with_values(dataset))
    if dataset.planned is not None:
        ahead = dataset.future_times(dataset.planned.shape[1]) > times.max()
        ended &= ~(dataset.planned & ahead).any(axis=1)
    if (ends := len(np.unique(dataset.last_times()[~ended]))) > 1 and calendar.unit != "number":
        note(f"The series end at {ends:,} different times, and each is forecast from its own.")
    if not ended.any():
        return dataset
    note(f"Ended before the others, and so not forecast: {dataset.name_series(np.flatnonzero(ended))}.")
    return replace(dataset, ended=ended)


def _with_values(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    _, times, groups = dataset.timeline()
    real = ~np.isnan(dataset.targets)
    return times[real], groups[real]
