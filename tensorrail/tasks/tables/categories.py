"""Turn text into a model's category codes, for training, `predict` and `export` alike."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tensorrail.data.reading.labels import AUTOCORRECTED, SHORT, tidied, without_slips
from tensorrail.models.backend import tf

FEW = 50  # So many cells are looked up one by one sooner than their distinct values are found.
WIDE = range(0xFF01, 0xFF5F)  # The full-width forms of ! to ~.
TYPED = AUTOCORRECTED | {wide: wide - 0xFEE0 for wide in WIDE} | dict.fromkeys([0xA0, 0x3000], ord(" "))
RESPELLINGS = {"^true$": "1", "^false$": "0", r"^(-?)0*(\d+?)(\.0*)?$": r"\1\2"}


def category_codes(labels: tf.Tensor, categories: list[str]) -> tf.Tensor:
    """Float64 [labels]: each one's position in `categories`, or −1.

    A spelling that was never trained on counts as the one category that it differs from only in letter
    case or width, in curly quotes, a long dash or a final period, in how its accents are encoded, or in how
    a number or a flag is written: 1.0 for 1, 1234 for 01234, 1 for True.
    """
    known, given = tf.constant(categories, tf.string), tf.strings.strip(labels)
    exact, loose = _positions(given, known), _positions(_plain(given), _plain(known))
    slips = _slip_codes(categories)
    bare = tf.strings.regex_replace(tf.strings.lower(_as_typed(given), "utf-8"), r"\.$", "")
    places = _positions(bare, tf.constant(list(slips), tf.string))
    mended = tf.gather([-1, *slips.values()], places + 1)
    return tf.cast(tf.where(exact >= 0, exact, tf.where(loose >= 0, loose, mended)), tf.float64)


def _as_typed(labels: tf.Tensor) -> tf.Tensor:
    """`str.translate` with TYPED."""
    points = tf.strings.unicode_decode(labels, "UTF-8")
    places = _positions(points.values, tf.constant(list(TYPED)))
    typed = tf.where(places < 0, points.values, tf.gather([0, *TYPED.values()], places + 1))
    return tf.strings.unicode_encode(points.with_values(typed), "UTF-8")


def _slip_codes(categories: list[str]) -> dict[str, int]:
    """By a spelling in lower case with no final period. TensorFlow can't change a text's Unicode form."""
    codes: dict[str, int] = {}
    for key, code in _places(list(map(without_slips, categories))).items():
        word = categories[code].translate(TYPED).lower().removesuffix(".")
        forms = {unicodedata.normalize(form, word) for form in ("NFC", "NFD")}
        codes |= dict.fromkeys(sorted(forms - {word} if len(str(key)) <= SHORT else forms), code)
    return codes


class CategoryCoder:
    """The same codes for one column, query after query, at a cost that does not grow with its categories.

    It also mends what the reader would have in training, but by the categories and not by the other rows.
    """

    def __init__(self, categories: list[str]) -> None:
        self._categories, self._exact = categories, _places(categories)

    def codes(self, cells: Any) -> np.ndarray:
        """Of Arrow text that has no padding."""
        distinct = cells.dictionary_encode(null_encoding="encode") if len(cells) > FEW else None
        labels = [label or "" for label in (cells if distinct is None else distinct.dictionary).to_pylist()]
        codes = [self._exact.get(label, -1) for label in labels]
        if new := [at for at, label in enumerate(labels) if label and codes[at] < 0]:
            for at, plain in zip(new, _plain(tf.constant([labels[at] for at in new])).numpy(), strict=True):
                codes[at] = self._loose[plain] if plain in self._loose else self._mended(labels[at])
        return np.array(codes, float)[slice(None) if distinct is None else distinct.indices.to_numpy()]

    def respelled(self, cells: Any) -> Any:
        """Arrow text, with each cell that matches a category in that category's spelling."""
        codes = self.codes(cells).astype(int)
        return pc.coalesce(
            pa.array(self._categories, cells.type).take(pa.array(codes, mask=codes < 0)), cells
        )

    def _mended(self, label: str) -> int:
        key = without_slips(label)
        return self._exact.get(tidied(label), self._slips.get(key, -1) if len(key) > SHORT else -1)

    @cached_property
    def _slips(self) -> dict[Hashable, int]:
        return _places(list(map(without_slips, self._categories)))

    @cached_property
    def _loose(self) -> dict[Hashable, int]:
        return _places(_plain(tf.constant(self._categories)).numpy().tolist())


def _places(known: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(known)
    return {label: at for at, label in enumerate(known) if counts[label] == 1}


def _plain(labels: tf.Tensor) -> tf.Tensor:
    labels = tf.strings.lower(labels, "utf-8")
    for pattern, plain in RESPELLINGS.items():
        labels = tf.strings.regex_replace(labels, pattern, plain)
    return labels


def _positions(given: tf.Tensor, known: tf.Tensor) -> tf.Tensor:
    """−1 for a label that is not among `known`, or is there more than once."""
    distinct, codes = tf.unique(tf.concat([known, given], axis=0))
    count, known_codes = tf.size(distinct), codes[: known.shape[0]]
    matches = tf.math.unsorted_segment_sum(tf.ones_like(known_codes), known_codes, count)
    places = tf.math.unsorted_segment_sum(tf.range(known.shape[0]), known_codes, count)
    return tf.gather(tf.where(matches == 1, places, -1), codes[known.shape[0] :])
