"""Cases from a file with one in each row."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.reading.cells import counted
from tensorrail.data.reading.table import find_column, header, read_table
from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import TableSource

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|index|key|no|number)\W*$)|[a-z]I[dD]$|编号$|序号$")


def load(source: TableSource, path: Path, note: Callable[[str], None]) -> Dataset:
    names = header(path, source)
    target = find_column(source.target, names)
    time = [find_column(source.time, names)] if source.time else []
    left_out = {target, *time, *(find_column(name, names) for name in source.exclude)}
    wanted = dict.fromkeys(find_column(name, names) for name in source.features or names)
    labels = [target] if source.task == "classification" else []  # A class named 007 keeps its name.
    features = [name for name in wanted if name not in left_out]
    table = read_table(path, source, [*features, *time, target], labels)
    for line in table.notes:
        note(line)
    frame = table.frame
    if unlabelled := int(frame[target].isna().sum()):
        note(f"Dropped {counted(unlabelled, 'row')} with no {target!r}.")
        frame = frame[frame[target].notna()]
    if frame.empty:
        raise UserError(f"{path} has no row with a value for {target!r}")
    inputs = {}
    for name in features:
        if not source.features and (reason := why_useless(name, frame[name])):
            note(f"Left out {name!r}: {reason}.")
        elif frame[name].dtype.kind == "M":
            raise UserError(
                f"source.features: {name!r} holds dates; to forecast, use a source of kind `series`"
            )
        else:
            inputs[name] = frame[name]
    if not inputs:
        raise UserError(f"{path} has no column to predict {target!r} from; name some in source.features")
    task, answers = _task(source, frame[target]), frame[target]
    if labels:  # 1 and 1.0 are one class.
        answers = answers.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    dataset = table_dataset(
        inputs, answers, frame.index.to_numpy(), task=task, target=target, reading=table.reading
    )
    return replace(dataset, times=_times(frame[time[0]])) if time else dataset


def _times(column: pd.Series) -> np.ndarray:
    """A row with no time counts as the oldest, so that it is never a test row."""
    if column.dtype.kind not in "Mf":
        raise UserError(f"source.time: {column.name!r} holds neither dates nor numbers")
    return np.where(column.isna(), -np.inf, as_numbers(column.to_numpy()))


def why_useless(name: str, column: pd.Series) -> str | None:
    """Why a column cannot help with new rows, if so. An ID can even leak, in a file sorted by its target."""
    known = column.dropna()
    if known.empty:
        return "it is empty"
    if known.dtype.kind == "M":
        return "it holds dates"
    if known.dtype.kind != "f":
        return "it is an ID or free text" if known.nunique() > max(0.5 * len(known), 20) else None
    if (known % 1).any():
        return None
    if ID_NAME.search(name) and known.nunique() > 0.9 * len(known):
        return "it is an ID"
    counts_rows = len(known) > 20 and np.ptp(known.to_numpy()) < 1.1 * len(known) and known.is_unique
    return "it numbers the rows" if counts_rows else None


def _task(source: TableSource, target: pd.Series) -> str:
    if target.dtype.kind == "M":
        raise UserError(f"source.target: {source.target!r} holds dates, which cannot be predicted")
    numeric = target.dtype.kind == "f"
    if source.task == "regression" and not numeric:
        raise UserError(
            f"source.task: regression needs numbers, but {source.target!r} holds {target.iloc[0]!r}"
        )
    return source.task or ("regression" if numeric and target.nunique() > 2 else "classification")
