"""The origins of a series: the rows from which a forecast is made."""

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.data.storage.windows import Windowing, Windows
from tensorrail.errors import UserError
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import CaseListing

FEWEST_ORIGINS = 3  # Of a padded series in a held-out part, even if their horizons leave it.


class ForecastingCaseListing(CaseListing):
    def windows(self, dataset: Dataset, window: Window) -> Windows:
        return _list_origins(dataset, window)

    def losses(self, schema: Schema) -> list[str]:
        return ["absolute", "squared", "asymmetric"]

    def sides(self, schema: Schema, window: Window) -> list[int]:
        return [window.length]


def _list_origins(dataset: Dataset, window: Window) -> Windows:
    """An origin belongs to the part that holds its horizon. Its window may reach into earlier parts."""
    if window.calendar and not dataset.timeline()[0].periods:
        raise UserError("window.calendar needs dates that are less than a year apart")
    (starts, ends), known = dataset.bounds(), ~np.isnan(dataset.targets)
    rows, known_before = np.arange(len(starts), dtype=np.int32), np.concatenate([[0], np.cumsum(known)])
    needed = _needed_history(window, several=bool(starts[-1]))
    origins = rows[known & (rows - starts + 1 >= needed) & (rows + 1 < ends)]
    # The runs of rows that share a series and a part, and the one that follows each origin.
    edges = np.flatnonzero(
        np.diff(starts, prepend=-1, append=-1) | np.diff(dataset.parts, prepend=0, append=0)
    )
    run, parts = np.searchsorted(edges, origins + 1, side="right"), dataset.parts[origins + 1]
    reach = origins + window.horizon + 1
    usable = reach <= edges[run]
    if window.padded:
        usable |= (parts == Part.TRAIN) | (origins + 1 < edges[run - 1] + FEWEST_ORIGINS)
    usable &= known_before[np.minimum(reach, edges[run])] > known_before[origins + 1]
    train, validation, test = (origins[usable & (parts == part)] for part in Part)
    for part, cases in zip(Part, (train, validation, test), strict=True):
        if not len(cases):
            raise UserError(_too_short(dataset, window, part, needed))
    followed = known_before[np.minimum(reach, ends[origins])] > known_before[origins + 1]
    everything = origins[followed & (window.padded | (reach <= ends[origins]))]
    seen = known_before[train + 1] - known_before[np.maximum(train + 1 - window.length, starts[train])]
    windowing = Windowing(
        **window.model_dump(exclude={"targets"}),
        every_step=window.targets == "every_step",
        masked=bool((seen < window.length).any()),
    )
    return Windows(windowing, train, validation, test, everything)


def _needed_history(window: Window, several: bool) -> int:
    """Among several series some may be short: their windows are padded, and the padding is masked."""
    if window.padded:
        return max(window.season, 2)
    return min(window.length, max(window.season + 1, window.length // 4)) if several else window.length


def _too_short(dataset: Dataset, window: Window, part: Part, history: int) -> str:
    found = np.bincount(dataset.timeline()[2][dataset.parts == part]).max()
    name, needed, settings = part.name.lower(), window.horizon, f"window.horizon {window.horizon}"
    if window.padded:
        return (
            f"the series is too short: it has {found:,} {name} rows, and a forecast needs {history:,} rows "
            "before it and one after. Add rows, or change window.season or the dataset's split"
        )
    if part == Part.TRAIN:
        name, needed, settings = "training", needed + history, f"window.length {window.length} and {settings}"
    return (
        f"the series is too short for its window: it has {found:,} {name} rows, and needs {needed:,} "
        f"for {settings}. Lower the window's sizes or change the dataset's split"
    )
