"""Which columns and series of a file are tested for a shift, and over how many rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import WEEK
from tensorrail.data.storage.dataset import Dataset
from tensorrail.production.monitoring import shifts
from tensorrail.production.monitoring.wording import amount, steps

LARGEST = 20  # So many series are tested one by one, besides the total.


def moved_series(
    dataset: Dataset, new: int, season: int = 1, forecast: pd.DataFrame | None = None
) -> dict[str, str] | None:
    """How each column moved in its `new` latest rows. None where the history is too short to tell.

    Args:
        forecast: [series by name, steps].
    """
    calendar, _, groups = dataset.timeline()
    seasons = [*calendar.seasons, season]
    # One hour or day says little, so those are judged a whole day or week at a time.
    window = max(new, calendar.seasons[0] if calendar.seconds < WEEK and calendar.seasons else 1)
    length = min(shifts.rows_needed(window, seasons), int(np.median(np.bincount(groups)[dataset.running])))
    # Were there too few windows of all the new rows, the latest of them are judged.
    window = min(window, max(length // (shifts.FEWEST_WINDOWS + 3), 1))
    if length < shifts.FEWEST_WINDOWS + 3:
        return None
    columns, drift = list(_columns(dataset, forecast, window, length)), {}
    for name, which, values in columns:
        if found := shifts.shift(values, window, seasons, len(columns)):
            span = steps(window, calendar.description).removeprefix("1 ")
            drift[name] = (
                f"averages {amount(found.found)} over the {which} {span}, where the past suggests "
                f"{amount(found.expected)}"
            )
    return drift


def _columns(
    dataset: Dataset, forecast: pd.DataFrame | None, window: int, length: int
) -> Iterator[tuple[str, str, np.ndarray]]:
    """The latest rows of each column of numbers, over all series; and of the target in the largest."""
    counts = np.bincount(dataset.timeline()[2])
    # A series that began later would look like a shift in the total.
    series = np.flatnonzero(dataset.running & (counts >= length))
    rows = counts.cumsum()[series, None] + np.arange(-length, 0)
    names = np.array(dataset.labels.groups, object)
    (target, *others), values = dataset.schema.inputs, dataset.targets[rows]
    yield target.name, "latest", (total := _mean(values) * len(series))
    for own in np.argsort(-np.nansum(np.abs(values), axis=1))[: LARGEST * (len(counts) > 1)]:
        yield f"{target.name} of {names[series[own]]}", "latest", values[own]
    # A closed step is a gap in the history, and 0 in the forecast.
    if forecast is not None and forecast.shape[1] >= window and not np.isnan(values[:, -window:]).any():
        ahead = forecast.reindex(names[series]).sum().to_numpy()[:window]
        yield "forecast" + "_" * ("forecast" in dataset.schema.input_names), "next", np.append(total, ahead)
    for at, column in enumerate(others, 1):
        values = dataset.values[rows, at]
        if column.type == "number" and not np.isin(values[~np.isnan(values)], (0, 1)).all():
            yield column.name, "latest", _mean(values)


def _mean(values: np.ndarray) -> np.ndarray:
    """Over [series, rows]. In one series' gap, its value before stands in."""
    means = pd.DataFrame(values.T).ffill().bfill().mean(axis=1).to_numpy()
    return np.where(np.isnan(values).all(axis=0), np.nan, means)
