"""An experiment's cases, as `window` writes them."""

from dataclasses import dataclass

import numpy as np

from tensorrail.data.storage.folders import Folder, Record
from tensorrail.settings.window import Window


class Plan(Record):
    window: Window
    masked: bool = False  # Training windows have padding or gaps, so an input says where.


@dataclass(frozen=True)
class Windows(Folder):
    """Row numbers of the dataset: a case's own row, or for a series the last row that it sees."""

    plan: Plan
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    everything: np.ndarray  # For a refit.
