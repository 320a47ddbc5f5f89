"""Settle rows of a series that have the same time."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tensorrail.data.reading.cells import at_lines
from tensorrail.data.reading.guess import find_keys
from tensorrail.data.reading.writing import spell
from tensorrail.errors import UserError
from tensorrail.phrases import counted


def merge_repeats(
    frame: pd.DataFrame,
    repeats: np.ndarray,
    time: str,
    keys: Sequence[str],
    values: Sequence[str],
    known: Sequence[str],
    rule: str,
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each time, and notes. `repeats` marks each row that has the time of the one before.

    `known` columns must agree as `values` must, but are never added up.
    """
    runs = np.cumsum(~repeats)
    if rule != "error":
        merged = frame[~np.append(repeats[1:], False) if rule == "last" else ~repeats]
        if rule in ("mean", "sum"):
            numbers = frame[
                [
                    name
                    for name in values or frame.columns.difference([*known])
                    if frame[name].dtype.kind == "f"
                ]
            ]
            grouped = numbers.drop(columns=time, errors="ignore").groupby(runs)
            combined = grouped.mean() if rule == "mean" else grouped.sum(min_count=1)
            merged[combined.columns] = combined.to_numpy()
        return merged, [f"Merged {_rows(frame, repeats)} with others of the same time, taking the {rule}."]
    compared = frame[[*values, *known]] if values or known else frame
    earlier = compared.shift()
    copies = repeats & ((compared == earlier) | (compared.isna() & earlier.isna())).all(axis=1).to_numpy()
    notes = (
        [f"Dropped {_rows(frame, copies)} with a repeated time and the same values."] if copies.any() else []
    )
    if (clashes := repeats & ~copies).any():
        rows = frame[time][runs == runs[clashes.argmax()]]
        more = len(np.unique(runs[clashes])) - 1
        clash = (
            f"the time {spell(rows)[0]} is repeated with different values on {at_lines(list(rows.index))}"
            + f" (as are {counted(more, 'other time')})" * bool(more)
        )
        found = find_keys(frame, time, [*values, *known])
        advice = _advice(found if set(found) > set(keys) else [])
        if values or known:
            raise UserError(f"{clash}; {advice}")
        notes.append(f"Kept all rows, though {clash}. To train on them, {advice}.")
    return frame[~copies], notes


def _advice(keys: list[str]) -> str:
    if group := ",".join(keys):
        return (
            f"set `group` (--group {shlex.quote(group)}) if each {group!r} is a series of its own, or else "
            "`repeated_times` to first, last, mean or sum; for a table, give `add` its --task"
        )
    return (
        "set `repeated_times` to first, last, mean or sum, `group` if the file holds several series, "
        "or `every` (--every day) to sum a log of events; for a table, give `add` its --task"
    )


def _rows(frame: pd.DataFrame, chosen: np.ndarray) -> str:
    return f"{counted(chosen.sum(), 'row')} ({at_lines(np.sort(frame.index[chosen]))})"
