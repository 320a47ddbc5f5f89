"""Named columns as a dataset. Files, generators and prediction all come through here."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tensorrail.data.calendars.calendar import Calendar, as_numbers
from tensorrail.data.calendars.grid import open_gaps, settle_gaps
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.schema import Column, ColumnRole, Schema
from tensorrail.data.storage.dataset import Dataset, Labels
from tensorrail.errors import UserError

MAX_CLASSES = 1000


def codes_and_names(column: Any) -> tuple[np.ndarray, list[str]]:
    """A column of labels as codes into its sorted distinct values. A missing one is named ""."""
    if column.dtype.kind in "biuf":
        numbers, codes = np.unique(np.asarray(column, float), return_inverse=True)
        return codes, ["" if np.isnan(number) else f"{number:.15g}" for number in numbers]
    import pandas as pd

    codes, names = pd.factorize(pd.Series(column, dtype="str").fillna(""), sort=True)
    # Labels that are numbers come first and in their order, so that 9 is before 10.
    order = np.argsort(pd.to_numeric(pd.Series(names), errors="coerce").to_numpy(float), kind="stable")
    return np.argsort(order)[codes], names[order].tolist()


def describe(name: str, values: Any, role: ColumnRole) -> Column:
    kind = values.dtype.kind
    return Column(
        name=name, role=role, type="number" if kind in "biuf" else "time" if kind == "M" else "category"
    )


def input_values(inputs: Mapping[str, Any], rows: int) -> tuple[np.ndarray, Labels]:
    """Each column is a numpy array or a pandas Series, of numbers, times or text."""
    values, labels = np.empty((rows, len(inputs))), {}
    for position, (name, column) in enumerate(inputs.items()):
        if column.dtype.kind in "biuf":
            values[:, position] = column
        elif column.dtype.kind == "M":
            values[:, position] = np.where(np.isnat(times := np.asarray(column)), np.nan, as_numbers(times))
        else:
            values[:, position], labels[name] = codes_and_names(column)
    return values, Labels(inputs=labels)


def class_target(name: str, labels: Any) -> tuple[np.ndarray, Column]:
    codes, classes = codes_and_names(labels)
    if len(classes) > MAX_CLASSES:
        raise UserError(f"{name!r} has {len(classes):,} classes; the limit is {MAX_CLASSES:,}")
    return codes.astype(float), Column(name=name, role="target", type="category", categories=classes)


def table_dataset(inputs: Mapping[str, Any], answers: Any, task: str, target: str) -> Dataset:
    values, labels = input_values(inputs, len(answers))
    if task == "classification":
        targets, column = class_target(target, answers)
    else:
        targets, column = np.asarray(answers, float), describe(target, answers, "target")
    columns = [column, *(describe(name, cells, "known") for name, cells in inputs.items())]
    return Dataset(
        Schema(task=task, columns=columns), values, targets, np.zeros(len(values), np.int8), labels
    )


def image_dataset(images: np.ndarray, labels: np.ndarray, parts: np.ndarray) -> Dataset:
    targets, column = class_target("label", labels)
    columns = [column, Column(name="image", role="known", type="image")]
    schema = Schema(task="image_classification", columns=columns, image_shape=list(images.shape[1:]))
    return Dataset(schema, images, targets, parts.astype(np.int8))


def series_dataset(
    inputs: Mapping[str, Any],
    times: np.ndarray,
    names: Any = None,
    *,
    time: str,
    group: str | None = None,
    calendar: Calendar | None = None,
) -> Dataset:
    """`inputs` has the target first; `names` gives each row's series. Rows are sorted by series and time."""
    for name, column in inputs.items():
        if column.dtype.kind not in "biuf":
            raise UserError(f"{name!r} is not a column of numbers, as a series' target and features must be")
    groups, series = np.zeros(len(times), np.int32), [""]
    if names is not None:
        codes, labels = codes_and_names(names)
        groups[1:] = np.cumsum(codes[1:] != codes[:-1])
        series = [labels[code] for code in codes[np.flatnonzero(np.diff(groups, prepend=-1))]]
    values, _ = input_values(inputs, len(times))
    rhythm = calendar or infer_calendar(times, groups)
    times = rhythm.read(times)
    calendar = calendar or settle_gaps(rhythm, times, groups, values[:, 0])
    source, later = open_gaps(calendar, times, groups)
    if later.any():
        values, times, groups, gaps = values[source], times[source], groups[source], later > 0
        values[gaps] = np.nan
        times[gaps] = calendar.shift(times[gaps], later[gaps])
    columns = [
        *(
            Column(name=name, role="past" if at else "target", type="number")
            for at, name in enumerate(inputs)
        ),
        Column(name=time, role="time", type="time"),
        *([Column(name=group, role="entity", type="category")] if group else []),
    ]
    return Dataset(
        Schema(task="forecasting", columns=columns, calendar=calendar),
        values,
        targets=values[:, 0],
        parts=np.zeros(len(values), np.int8),
        labels=Labels(groups=series),
        times=times,
        groups=groups,
    )
