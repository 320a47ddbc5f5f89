"""How the columns of new data differ from the training rows."""

import numpy as np
import pandas as pd

from tensorrail.data.schema import Column, Summary

FAR = 3  # Times the spread of the training values, past their ends.
FACTOR = 10  # A change of unit multiplies by at least this, but for a few such as pounds.
BATCH = 20  # From this many rows, their median says more than each row does.
NOTED_FACTOR = 5  # A median that moved by this much is worth a note.
OUTSIDE_SHARE = 0.25  # With fewer rows outside the range, a moved median may be one kind of honest case.
FEW_MISSING = 0.1  # Of the training rows.


def compare_with_training(
    columns: list[Column], frame: pd.DataFrame, units: dict[str, str]
) -> tuple[list[str], list[str]]:
    """Notes on what is new, and objections to what would make most of the answers wrong."""
    notes: list[str] = []
    objections: list[str] = []
    for column in columns:
        if column.name not in frame:
            continue
        cells, unit, trained = frame[column.name], units.get(column.name), column.summary
        values = cells.dropna()
        numeric = column.type == "number" and len(values)
        if numeric and unit and column.unit and unit != column.unit:
            objections.append(f"{column.name!r} is in {unit}, and was in {column.unit} in training")
        elif trained and (wiped := _wiped(cells, trained)):
            objections.append(f"{column.name!r} is {wiped}")
        elif numeric and trained and trained.percentiles:
            outside = _outside(values.to_numpy(), trained)
            lost_unit = bool(column.unit) != bool(unit) and outside.mean() > 0.5
            far = outside.mean() >= OUTSIDE_SHARE and (lost_unit or _mostly_far(values.to_numpy(), trained))
            if outside.any():
                (objections if far else notes).append(_describe(column, values[outside], len(frame), trained))
            if not far and _median_moved(values.to_numpy(), trained, NOTED_FACTOR):
                notes.append(
                    f"{column.name!r} has a median of {values.median():g}, and had "
                    f"{trained.percentiles[50]:g} in training; check its unit"
                )
    return notes, objections


def _wiped(cells: pd.Series, trained: Summary) -> str:
    """How a batch lost most of a column's values, as a failed join or export leaves it, if it did."""
    if (rows := len(cells)) < BATCH:
        return ""
    if trained.missing < FEW_MISSING and (blank := cells.isna().sum()) > rows / 2:
        return f"blank in {blank:,} of {rows:,} rows, and was in {trained.missing:.0%} in training"
    if trained.percentiles.get(0, 0) > 0 and (zero := (cells == 0).sum()) > rows / 2:
        return f"0 in {zero:,} of {rows:,} rows, and was at least {trained.percentiles[0]:g} in training"
    return ""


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
    unusual = not at[5] <= np.median(values) <= at[95]
    return bool(far.mean() > 0.5) or (unusual and _median_moved(values, trained, FACTOR))


def _median_moved(values: np.ndarray, trained: Summary, factor: float) -> bool:
    """A skewed column can change its unit and still lie mostly inside its long range."""
    now, was = float(np.median(values)), trained.percentiles[50]
    return len(values) >= BATCH and min(now, was) > 0 and not 1 / factor <= now / was <= factor


def _describe(column: Column, outside: pd.Series, rows: int, trained: Summary) -> str:
    span = f"{trained.percentiles[0]:g} to {trained.percentiles[100]:g} {column.unit or ''}".strip()
    return (
        f"{column.name!r} is outside its training range of {span} in {len(outside):,} of {rows:,} rows, "
        f"such as {outside.iloc[0]:g} on line {outside.index[0]}"
    )
