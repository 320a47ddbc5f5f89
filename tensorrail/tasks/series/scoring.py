"""A series is scored from its origins, over every step of the horizon."""

import math

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.data.storage.windows import Windowing
from tensorrail.evaluation.metrics import Truth
from tensorrail.models.card import Card
from tensorrail.tasks.scoring import HeldOut, Scoring
from tensorrail.tasks.series import naive
from tensorrail.tasks.series.intervals import actuals

MOST_VALUES = 2**21  # Origins × steps. Each rule, score and interval takes an array of that size.
MOST_OF_QUANTILES, AMPLE_ORIGINS = 2**19, 5000


class ForecastingScoring(Scoring):
    usual_metric = "mae"

    def held_out(self, card: Card, dataset: Dataset, rows: np.ndarray, steps: int | None = None) -> HeldOut:
        steps, season = steps or card.windowing.horizon, card.windowing.season
        calendar, times, groups = dataset.timeline()
        # Series share their shocks, so all forecasts made at one time are one occasion.
        clock = times[rows] if calendar.unit != "number" else rows - dataset.bounds(rows)[1]
        ticks = np.unique(clock, return_inverse=True)[1]
        sampled = _sample(len(rows), _most_origins(card.windowing, steps, groups[-1] + 1))
        origins, occasions = rows[sampled], np.unique(ticks[sampled], return_inverse=True)[1]
        overlap = math.ceil(steps * (occasions.max() + 1) / (ticks.max() + 1))
        scale = naive.in_sample_error(dataset, season, Part(dataset.parts[origins[0] + 1]))[groups[origins]]
        truth = Truth(actuals(dataset, origins, steps), scale)
        return HeldOut(origins, truth, naive.forecasts(dataset, origins, steps, season), occasions, overlap)


def _most_origins(windowing: Windowing, steps: int, series: int) -> int:
    if not windowing.quantiles:
        return windowing.origins or MOST_VALUES // steps
    return windowing.origins or min(MOST_OF_QUANTILES // steps, max(AMPLE_ORIGINS, series))


def _sample(count: int, most: int) -> np.ndarray:
    """One case from each of `most` equal stretches, so that every series and time has its share.

    Its place in the stretch is random but fixed: an even stride could meet one point of a season alone.
    """
    edges = np.linspace(0, count, min(most, count) + 1).round().astype(int)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])
