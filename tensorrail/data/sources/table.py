"""Cases from a file with one in each row."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tensorrail.custom.features import check_rows_stand_alone, transform
from tensorrail.data.calendars.calendar import as_numbers
from tensorrail.data.reading.columns import NO_CODES
from tensorrail.data.reading.files import naming
from tensorrail.data.reading.labels import without_point_zero
from tensorrail.data.reading.table import Table, find_column, header, read_table
from tensorrail.data.reading.typed import require_times
from tensorrail.data.schema import FeatureStep
from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.sources.frames import as_read, feature_step
from tensorrail.data.sources.identity import identify, is_id, named_columns, numbers_the_rows
from tensorrail.data.sources.targets import infer_task
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.phrases import counted
from tensorrail.settings.dataset import TableSource
from tensorrail.settings.reading import Reading


def load(source: TableSource, path: Path, note: Callable[[str], None]) -> Dataset:
    names = header(path, source)
    target = find_column(source.target, names)
    time = [find_column(source.time, names)] if source.time else []
    left_out = {target, *time, *(find_column(name, names) for name in source.exclude)}
    left_out |= {find_column(name, names) for name in named_columns(source)}
    wanted = dict.fromkeys(find_column(name, names) for name in source.features or names)
    features = [name for name in wanted if name not in left_out]
    dates, text = ([find_column(name, names) for name in each] for each in (source.dates, source.text))
    if target in (*dates, *text):
        raise UserError(f"source: {target!r} is the target, so it can't be among the dates or the text")
    table = _read(source, path, names, target, {*features, *time, *dates}, text, note)
    frame = table.frame
    identity = identify(source, frame, target, note)
    if not source.features:
        features = [name for name in features if name not in (identity.key, *identity.entity)]
    features = list(dict.fromkeys([*features, *dates, *text]))
    given = list(dict.fromkeys([*features, *time]))
    step = feature_step(source.transform, frame[given], table.units) if source.transform else None
    for name in (name for name in dates if frame[name].notna().any()):
        require_times(name, frame[name].to_numpy(), frame.index.to_numpy())
    candidates = _transformed(step, frame) if step else frame[features]
    chosen = features if source.features and not step else [*dates, *text]
    if not (inputs := _usable(candidates, chosen, note)):
        raise UserError(f"{path} has no column to predict {target!r} from; name some in source.features")
    dataset = as_read(table_dataset(inputs, frame[target], _task(source, frame[target]), target), table, step)
    schema = dataset.schema.with_columns(
        type={name: "text" for name in text if name in dataset.labels.inputs}
    )
    times = _times(frame[time[0]]) if time else None
    return identity.added_to(
        replace(dataset, schema=schema, lines=frame.index.to_numpy(), times=times),
        frame,
        source.added_columns,
    )


def _read(
    source: TableSource,
    path: Path,
    names: list[str],
    target: str,
    used: set[str],
    text: list[str],
    note: Callable[[str], None],
) -> Table:
    """The rows that have a target. Unused columns are read too, so that the choice of inputs moves no row."""
    labels = [target] if source.task == "classification" else []  # A class named 007 keeps its name.
    spare = [name for name in names if name not in (*used, *text, target)]
    table = read_table(path, source, names, [*labels, *text], spare=spare)
    with naming(path):
        table.require_sure(target)
    for line in table.notes:
        note(line)
    frame = table.frame
    if unlabelled := int(frame[target].isna().sum()):
        note(f"Dropped {counted(unlabelled, 'row')} with no {target!r}.")
        frame = frame[frame[target].notna()]
    if frame.empty:
        raise UserError(f"{path} has no row with a value for {target!r}")
    if labels:  # 1 and 1.0 are one class.
        frame = frame.assign(**{target: without_point_zero(frame[target])})
    return replace(table, frame=frame)


def _transformed(step: FeatureStep, frame: pd.DataFrame) -> pd.DataFrame:
    """The step never sees the target, which new rows won't have."""
    given = frame[[column.name for column in step.columns]]
    made = transform(step, [given])
    check_rows_stand_alone(step, given, made, series=False)
    text = [str(name) for name, cells in made.items() if cells.dtype in ("str", "category")]
    as_made = Reading(missing=[f"{name}={NO_CODES}" for name in made])  # A step may fill gaps with -999.
    return read_table(made, as_made, text=text).frame


def _usable(frame: pd.DataFrame, chosen: list[str], note: Callable[[str], None]) -> dict[str, pd.Series]:
    inputs = {}
    for name, column in frame.items():
        if name not in chosen and (reason := why_useless(str(name), column)):
            note(f"Left out {name!r}: {reason}.")
        else:
            inputs[str(name)] = column
    return inputs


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
    return "it is an ID" if is_id(name, known) else "it numbers the rows" if numbers_the_rows(known) else None


def is_free_text(column: pd.Series) -> bool:
    """Many different values, of several words each. Chinese and Japanese have a word in two characters."""
    if column.dtype != "str" or (known := column.dropna()).empty:
        return False
    sample = known[:: len(known) // 1000 + 1]
    words = (sample.str.count(r"\S+") + sample.str.count("[\u3040-\u30ff\u4e00-\u9fff]") / 2).mean()
    distinct = known.nunique()
    return bool(words >= 2.5 and distinct > max(0.5 * len(known), 20)) or bool(words >= 6 and distinct > 100)


def _task(source: TableSource, target: pd.Series) -> str:
    if target.dtype.kind == "M":
        raise UserError(f"source.target: {source.target!r} holds dates, which cannot be predicted")
    numeric = target.dtype.kind == "f"
    if source.task == "regression" and not numeric:
        raise UserError(
            f"source.task: regression needs numbers, but {source.target!r} holds {target.iloc[0]!r}"
        )
    return source.task or infer_task(target)
