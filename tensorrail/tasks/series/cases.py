"""The origins of a series: the rows from which a forecast is made."""

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.data.storage.windows import Windowing, Windows
from tensorrail.errors import UserError
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import CaseListing


class Forecasting(CaseListing):
    def windows(self, dataset: Dataset, window: Window) -> Windows:
        return _list_origins(dataset, window)

    def losses(self, schema: Schema) -> list[str]:
        return ["absolute", "squared", "asymmetric"]

    def sides(self, schema: Schema, window: Window) -> list[int]:
        return [window.length]


def _list_origins(dataset: Dataset, window: Window) -> Windows:
    """An origin belongs to the part that holds its whole horizon. Its window may reach into earlier parts."""
    if window.calendar and not dataset.timeline()[0].periods:
        raise UserError("window.calendar needs dates that are less than a year apart")
    starts, ends = dataset.bounds()
    rows, known = np.arange(len(starts), dtype=np.int32), ~np.isnan(dataset.targets)
    known_before = np.concatenate([[0], np.cumsum(known)])
    history = rows - starts + 1
    # Among many series some may be short: their windows are padded, and the padding is masked.
    needed = min(window.length, max(window.season + 1, window.length // 4)) if starts[-1] else window.length
    origins = rows[known & (history >= needed) & (rows + window.horizon < ends)]
    origins = origins[known_before[origins + window.horizon + 1] > known_before[origins + 1]]
    first, last = dataset.parts[origins + 1], dataset.parts[origins + window.horizon]
    train, validation, test = (origins[(first == part) & (last == part)] for part in Part)
    for part, cases in zip(Part, (train, validation, test), strict=True):
        if not len(cases):
            raise UserError(_too_short(dataset, window, part, needed))
    seen = known_before[train + 1] - known_before[np.maximum(train + 1 - window.length, starts[train])]
    windowing = Windowing(
        **window.model_dump(exclude={"targets"}),
        every_step=window.targets == "every_step",
        masked=bool((seen < window.length).any()),
    )
    return Windows(windowing, train, validation, test, origins)


def _too_short(dataset: Dataset, window: Window, part: Part, history: int) -> str:
    found = np.bincount(dataset.timeline()[2][dataset.parts == part]).max()
    name, needed, settings = part.name.lower(), window.horizon, f"window.horizon {window.horizon}"
    if part == Part.TRAIN:
        name, needed, settings = "training", needed + history, f"window.length {window.length} and {settings}"
    return (
        f"the series is too short for its window: it has {found:,} {name} rows, and needs {needed:,} "
        f"for {settings}. Lower the window's sizes or change the dataset's split"
    )
