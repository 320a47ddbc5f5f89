"""Features as small whole numbers, which is all that a tree's splits need of them."""

import numpy as np

from tensorrail.models.backend import tf
from tensorrail.models.interpolation import places_among
from tensorrail.models.member import FitRequest
from tensorrail.models.tables.features import Features, Flags, PreparedTable, table_of
from tensorrail.tasks.tables.widths import FEW_CATEGORIES

TOP = 255
ROWS_AT_ONCE = 2**14


class Bins:
    """A number's bin is its quantile. A missing one is below all, or the median if training had none such.

    A column of few categories gives a flag for each, and any other the rank of its value's frequency.
    """

    def __init__(self, table: PreparedTable) -> None:
        self._edges = np.array([_edges(values) for values in table.sample]).reshape(-1, TOP)
        self._blanks = np.where(table.incomplete, -np.inf, [np.median(values) for values in table.sample])
        counts = table.featurizer.counts
        self._ranked = np.flatnonzero(counts > FEW_CATEGORIES)
        self._flags = Flags(np.where(counts > FEW_CATEGORIES, 0, counts))

    def __call__(self, features: Features) -> tf.Tensor:
        """Int32 [rows, columns], from 0 to TOP."""
        numbers = tf.where(tf.math.is_nan(features.numbers), self._blanks, features.numbers)
        ranks = tf.gather(features.codes, self._ranked, axis=1)
        flags = self._flags(features.codes, tf.int32)
        ranks = tf.where(ranks < 0, TOP, tf.minimum(ranks, TOP))
        return tf.concat([places_among(numbers, self._edges), ranks, flags], axis=1)

    def of_all(self, features: Features) -> np.ndarray:
        parts = (
            Features(*(part[at : at + ROWS_AT_ONCE] for part in features))
            for at in range(0, len(features.codes), ROWS_AT_ONCE)
        )
        return np.concatenate([self(part).numpy().astype(np.uint8) for part in parts])


def binned_table(request: FitRequest) -> tuple[Bins, np.ndarray]:
    """With its rows' bins. They are found once for all the members of a blend."""
    if "bins" not in request.shared:
        bins = Bins(table := table_of(request))
        request.shared["bins"] = bins, bins.of_all(table.features)
    return request.shared["bins"]


def _edges(values: np.ndarray) -> np.ndarray:
    """Halfway between neighbouring values. The first edge separates missing values from all others."""
    distinct = np.unique(values)
    above = np.arange(1, len(distinct))
    if len(distinct) > TOP:
        quantiles = values[np.linspace(0, len(values) - 1, TOP - 1).astype(int)]
        above = np.unique(np.searchsorted(distinct, quantiles).clip(1))
    edges = np.append(np.finfo(float).min, distinct[above - 1] / 2 + distinct[above] / 2)
    return np.pad(edges, (0, TOP - len(edges)), constant_values=np.inf)
