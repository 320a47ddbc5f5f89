"""A table's columns as the numbers and codes that trees and the tabular network learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tensorrail.data.summaries import common_codes
from tensorrail.models.backend import tf
from tensorrail.models.folds import fold_numbers
from tensorrail.models.graph import Raw
from tensorrail.models.member import FitRequest
from tensorrail.models.tables.stacking import Stacked, stack_category, stack_text
from tensorrail.models.tables.target import Target
from tensorrail.tasks.tables.dates import date_parts
from tensorrail.tasks.tables.encoding import RowEncoding, recoding, values_and_texts
from tensorrail.tasks.tables.widths import FEW_CATEGORIES

TURNS, TEXT_FOLDS = 100, 5
SAMPLE = 100_000  # The rows that quantiles are taken from.


class Features(NamedTuple):
    numbers: Any  # [rows, numbers] float64, with NaN for missing.
    codes: Any  # [rows, category columns] int32: 0 for the commonest value, and −1 for an unknown one.


class Flags:
    """One for each of a column's `shown` commonest categories. Of two categories, one tells all."""

    def __init__(self, shown: np.ndarray) -> None:
        pairs = [(at, code) for at, count in enumerate(shown.tolist()) for code in range(count == 2, count)]
        self._columns, self._codes = np.array(pairs, np.int32).reshape(-1, 2).T
        self.count = len(pairs)

    def __call__(self, codes: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
        return tf.cast(tf.gather(codes, self._columns, axis=1) == self._codes, dtype)


class Featurizer:
    def __init__(self, encoding: RowEncoding, raw: Raw) -> None:
        """`raw` are the training rows, as arrays."""
        self.encoding, self._coded, values = encoding, encoding.positions("category"), tf.nest.flatten(raw)[0]
        kept = [common_codes(np.bincount(values[:, at].astype(int) + 1)[1:]) for at in self._coded]
        self._ranks = [
            recoding(encoding.schema.inputs[at], each) for at, each in zip(self._coded, kept, strict=True)
        ]
        self.counts = np.array([len(each) for each in kept], np.int32)
        self._of_codes: dict[int, Stacked] = {}
        self._of_texts: list[Stacked] = []

    def fit(self, raw: Raw, means: np.ndarray, divide: Callable[[int], np.ndarray]) -> Features:
        """Returns the training rows' features. `divide(count)` gives each a fold."""
        plain = _joined([self._plain(batch) for batch in self.encoding.batches(raw)])
        if many := np.flatnonzero(self.counts > FEW_CATEGORIES).tolist():
            turns = divide(TURNS)
            self._of_codes = {
                at: stack_category(plain.codes[:, at], self.counts[at], means, turns) for at in many
            }
        if isinstance(raw, tuple):
            folds = divide(TEXT_FOLDS)
            self._of_texts = [stack_text(column, means, folds) for column in raw[1].T]
        stacked = [each.training for each in (*self._of_codes.values(), *self._of_texts)]
        return Features(np.hstack([plain.numbers, *stacked]), plain.codes)

    def __call__(self, raw: Raw) -> Features:
        numbers, codes = self._plain(raw)
        stacked = [each.of_new(codes[:, at]) for at, each in self._of_codes.items()]
        stacked += [
            each.of_new(text) for each, text in zip(self._of_texts, values_and_texts(raw)[1], strict=True)
        ]
        return Features(tf.concat([numbers, *stacked], axis=1), codes)

    def _plain(self, raw: Raw) -> Features:
        values, texts = values_and_texts(raw)

        def taken(positions: list[int]) -> tf.Tensor:
            return tf.gather(values, np.array(positions, np.int32), axis=1)

        numbers = [taken(self.encoding.positions("number", "time"))]
        numbers += [date_parts(taken(dates))] if (dates := self.encoding.positions("time")) else []
        numbers += [tf.cast(tf.strings.length(text, "UTF8_CHAR"), tf.float64)[:, None] for text in texts]
        # One table holds the ranks of all columns, so that the graph does not grow with their number.
        sizes = np.array([len(ranks) for ranks in self._ranks], np.int32)
        places = tf.cast(taken(self._coded), tf.int32) % sizes + (np.cumsum(sizes) - sizes).astype(np.int32)
        ranks = np.concatenate([*self._ranks, np.zeros(1, np.int32)])
        return Features(tf.concat(numbers, axis=1), tf.gather(ranks, places))


@dataclass(frozen=True)
class PreparedTable:
    """The rows of a request, ready for any member.

    Attributes:
        features, targets: Of the training rows, and then of any validation rows.
        folds: [rows]: the fold that holds each row out, or −1. Without folds, validation is fold 0.
        sample: The known values of each of the numbers, sorted, in some of the training rows.
    """

    featurizer: Featurizer
    target: Target
    features: Features
    targets: np.ndarray
    folds: np.ndarray
    sample: list[np.ndarray]
    incomplete: np.ndarray

    @property
    def count(self) -> int:
        """How many models learn side by side."""
        return max(int(self.folds.max()) + 1, 1)

    def held(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.folds == fold)


def table_of(request: FitRequest) -> PreparedTable:
    """It is made once for all the members of a blend."""
    if "table" not in request.shared:
        request.shared["table"] = _table(request)
    return request.shared["table"]


def _table(request: FitRequest) -> PreparedTable:
    dataset, rows, target = request.dataset, request.train, Target.of(request)
    assert isinstance(request.encoding, RowEncoding)
    raw = request.encoding.raw(dataset.values[rows], dataset.labels)
    featurizer = Featurizer(request.encoding, raw)
    features = featurizer.fit(raw, target.means(dataset.targets[rows]), partial(fold_numbers, dataset, rows))
    folds = np.full(len(rows), -1) if request.folds is None else request.folds
    known = ~np.isnan(features.numbers)
    every = len(rows) // SAMPLE + 1
    sample = [
        np.sort(column[::every][mask[::every]])
        for column, mask in zip(features.numbers.T, known.T, strict=True)
    ]
    if request.validation is not None:
        raw = featurizer.encoding.raw(dataset.values[request.validation], dataset.labels)
        features = _joined([features, *map(featurizer, featurizer.encoding.batches(raw))])
        folds = np.append(folds, np.zeros(len(request.validation), int))
        rows = np.append(rows, request.validation)
    sample = [values if len(values) else np.zeros(1) for values in sample]
    return PreparedTable(
        featurizer, target, features, dataset.targets[rows], folds, sample, ~known.all(axis=0)
    )


def _joined(parts: list[Features]) -> Features:
    return Features(*(np.concatenate(each) for each in zip(*parts, strict=True)))
