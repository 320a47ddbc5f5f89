"""How the columns of new data differ from the training rows."""

import numpy as np
import pandas as pd

from tensorrail.data.schema import Column, Summary

FAR = 3  # Times the spread of the training values, past their ends.
FACTOR = 10  # A change of unit multiplies by at least this, but for a few such as pounds.
BATCH = 20  # From this many rows, their median says more than each row does.


def compare_with_training(
    columns: list[Column], frame: pd.DataFrame, units: dict[str, str]
) -> tuple[list[str], list[str]]:
    """Notes on what is new, and objections to what would make most of the answers wrong."""
    notes: list[str] = []
    objections: list[str] = []
    for column in columns:
        if (
            column.type != "number"
            or column.name not in frame
            or not len(values := frame[column.name].dropna())
        ):
            continue
        unit, trained = units.get(column.name), column.summary
        if unit and column.unit and unit != column.unit:
            objections.append(f"{column.name!r} is in {unit}, and was in {column.unit} in training")
        elif trained and trained.percentiles and (outside := _outside(values.to_numpy(), trained)).any():
            lost_unit = bool(column.unit) != bool(unit) and outside.mean() > 0.5
            far = lost_unit or _mostly_far(values.to_numpy(), trained)
            (objections if far else notes).append(_describe(column, values[outside], len(frame), trained))
        elif trained and trained.percentiles and _median_moved(values.to_numpy(), trained):
            objections.append(
                f"{column.name!r} has a median of {values.median():g}, and had {trained.percentiles[50]:g}"
            )
    return notes, objections


def _outside(values: np.ndarray, trained: Summary) -> np.ndarray:
    """Past the training range by more than a tenth of it. New rows often pass it by a little."""
    low, high = trained.percentiles[0], trained.percentiles[100]
    margin = 0.1 * (high - low)
    return (values < max(low - margin, low / 2) if low > 0 else values < low - margin) | (
        values > high + margin
    )


def _mostly_far(values: np.ndarray, trained: Summary) -> bool:
    at = trained.percentiles
    reach = FAR * (at[99] - at[1] or at[100] - at[0] or abs(at[50]) or np.inf)
    far = (values > at[100] + reach) | (values < at[0] - reach) | ((values > 0) & (values < at[0] / FACTOR))
    return bool(far.mean() > 0.5) or _median_moved(values, trained)


def _median_moved(values: np.ndarray, trained: Summary) -> bool:
    """A skewed column can change its unit and still lie inside its long range."""
    median, at = float(np.median(values)), trained.percentiles
    if len(values) < BATCH or at[50] <= 0 or median <= 0:
        return False
    return median > max(FACTOR * at[50], at[95]) or median < min(at[50] / FACTOR, at[5])


def _describe(column: Column, outside: pd.Series, rows: int, trained: Summary) -> str:
    span = f"{trained.percentiles[0]:g} to {trained.percentiles[100]:g} {column.unit or ''}".strip()
    return (
        f"{column.name!r} is outside its training range of {span} in {len(outside):,} of {rows:,} rows, "
        f"such as {outside.iloc[0]:g} on line {outside.index[0]}"
    )
