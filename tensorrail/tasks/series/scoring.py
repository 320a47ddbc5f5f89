"""A series is scored from its origins, over every step of the horizon."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.evaluation.metrics import Truth
from tensorrail.models.card import Card
from tensorrail.tasks.scoring import HeldOut, Scoring
from tensorrail.tasks.series import naive
from tensorrail.tasks.series.intervals import actuals

MOST_VALUES = 2**23  # Origins × steps. Each rule, score and interval takes an array of that size.


class Forecasting(Scoring):
    usual_metric = "mae"

    def held_out(self, card: Card, dataset: Dataset, rows: np.ndarray, steps: int | None = None) -> HeldOut:
        steps, season = steps or card.windowing.horizon, card.windowing.season
        calendar, times, groups = dataset.timeline()
        # Series share their shocks, so all forecasts made at one time are one occasion.
        clock = times[rows] if calendar.unit != "number" else rows - dataset.bounds(rows)[1]
        ticks, occasions = np.unique(clock, return_inverse=True)
        stride = _stride(len(rows) * steps, season)
        sampled = (len(ticks) - 1 - occasions) % stride == 0
        origins, occasions = rows[sampled], np.unique(occasions[sampled], return_inverse=True)[1]
        overlap: int | None = -(-steps // stride)
        if not occasions.any():  # Each series has a single origin, so the series are the only occasions.
            occasions, overlap = np.unique(groups[origins], return_inverse=True)[1], None
        scale = naive.in_sample_error(dataset, season, Part(dataset.parts[origins[0] + 1]))[groups[origins]]
        truth = Truth(actuals(dataset, origins, steps), scale)
        return HeldOut(origins, truth, naive.forecasts(dataset, origins, steps, season), occasions, overlap)


def _stride(values: int, season: int) -> int:
    """The steps between sampled origins. It shares no factor with a season, so all its points come up."""
    stride = -(-values // MOST_VALUES)
    while np.gcd(stride, season * 7 * 24) > 1:
        stride += 1
    return stride
