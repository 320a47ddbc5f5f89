"""What Chronos-2 costs. It takes about a millisecond of one core for each token."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windowing

PATCH, LONGEST_HORIZON = 16, 1024
FOR_A_BUILD = 40_000  # For the issued forecast, the validation and the test together.
FOR_A_PART = (6000, 12_000)
FEWEST_ORIGINS, FEWEST_SERIES = 8, 100  # Each series has an origin, up to that many.


def tokens_of_each_series(dataset: Dataset, length: int, horizon: int) -> np.ndarray:
    """[series]: in one forecast from its end."""
    history = np.minimum(np.bincount(dataset.timeline()[2]), length)
    return len(dataset.schema.inputs) * (np.ceil(history / PATCH) + 1 + np.ceil(horizon / PATCH))


def affordable_origins(dataset: Dataset, windowing: Windowing) -> int:
    """Scoring gets the tokens that the issued forecast leaves over, and at least a sixth as many."""
    tokens = tokens_of_each_series(dataset, windowing.length, windowing.horizon)
    budget = max(np.clip((FOR_A_BUILD - tokens.sum()) / 2, *FOR_A_PART), tokens.sum() / 6)
    return max(int(budget / tokens.mean()), FEWEST_ORIGINS, min(len(tokens), FEWEST_SERIES))
