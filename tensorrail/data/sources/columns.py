"""Named columns as a dataset. Files, generators and prediction all come through here."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.calendars.grid import open_gaps, settle_gaps
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.storage.dataset import Dataset, Meaning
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


def table_dataset(
    inputs: Mapping[str, Any], answers: Any, lines: np.ndarray | None = None, **meaning: Any
) -> Dataset:
    """Each column is a numpy array or a pandas Series, of numbers or text."""
    values = np.empty((len(answers), len(inputs)))
    categories = {}
    for position, (name, column) in enumerate(inputs.items()):
        if column.dtype.kind in "biuf":
            values[:, position] = column
        else:
            values[:, position], categories[name] = codes_and_names(column)
    classes: list[str] = []
    if meaning["task"] == "classification":
        answers, classes = codes_and_names(answers)
        if len(classes) > MAX_CLASSES:
            raise UserError(
                f"{meaning['target']!r} has {len(classes):,} classes; the limit is {MAX_CLASSES:,}"
            )
    return Dataset(
        Meaning(columns=list(inputs), shape=[len(inputs)], categories=categories, classes=classes, **meaning),
        values,
        targets=np.asarray(answers, float),
        parts=np.zeros(len(values), np.int8),
        lines=lines,
    )


def series_dataset(
    inputs: Mapping[str, Any], times: np.ndarray, names: Any = None, **meaning: Any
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
    values = np.stack([np.asarray(column, float) for column in inputs.values()], axis=1)
    given, times = times, as_numbers(times).astype(float, copy=False)
    calendar = meaning.pop("calendar", None) or settle_gaps(
        infer_calendar(given, groups), times, groups, values[:, 0]
    )
    source, later = open_gaps(calendar, times, groups)
    if later.any():
        values, times, groups, gaps = values[source], times[source], groups[source], later > 0
        values[gaps] = np.nan
        times[gaps] = calendar.shift(times[gaps], later[gaps])
    columns = list(inputs)
    return Dataset(
        Meaning(
            task="forecasting",
            target=columns[0],
            columns=columns,
            shape=[len(columns)],
            series=series,
            calendar=calendar,
            **meaning,
        ),
        values,
        targets=values[:, 0],
        parts=np.zeros(len(values), np.int8),
        times=times,
        groups=groups,
    )
