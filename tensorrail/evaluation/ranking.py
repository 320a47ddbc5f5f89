"""What happens to a class as its threshold falls: the counts behind ROC and precision–recall curves."""

from typing import NamedTuple

import numpy as np


class Counts(NamedTuple):
    """One entry for each threshold, from finding nothing to finding everything."""

    thresholds: np.ndarray  # Each lies midway between two different probabilities.
    hits: np.ndarray
    false_alarms: np.ndarray

    def at(self, threshold: float) -> int:
        """The entry whose threshold is nearest."""
        return int(np.abs(self.thresholds - threshold).argmin())

    @property
    def misses(self) -> np.ndarray:
        return self.hits[-1] - self.hits

    @property
    def recall(self) -> np.ndarray:
        return self.hits / max(self.hits[-1], 1)

    @property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / max(self.false_alarms[-1], 1)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / np.maximum(self.hits + self.false_alarms, 1)


def count_by_threshold(is_positive: np.ndarray, probabilities: np.ndarray) -> Counts:
    levels, codes = np.unique(-probabilities, return_inverse=True)
    hits, false_alarms = (
        np.append(0, np.bincount(codes, cases).cumsum()) for cases in (is_positive, ~is_positive)
    )
    return Counts(np.concatenate([[1], -(levels[1:] + levels[:-1]) / 2, [-1e-9]]), hits, false_alarms)
