"""Drift in a table: how a batch's columns are spread, beside the training rows.

A column is described by shares of its rows: those at or below each of some cuts, or in each common category.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Protocol, Self

import numpy as np
from scipy.special import chdtrc, rel_entr

from tensorrail.data.storage.folders import Record

MATTERS = 0.1  # Of a batch's rows.
CHANCE = 0.005  # For all columns together. It holds for one share, and a column has many that move together.
CUTS, CATEGORIES = np.linspace(0.05, 0.95, 19), 20
SPAN_ROWS, MOST_SPANS, MOST_ROWS = 50, 52, 100_000
UNEVEN = 0.001  # A p-value.


class Profile(Record):
    """Each share lay from `low` to `high`. They differ where the column had a trend or a season."""

    rows: int
    cuts: list[float] = []
    categories: list[str] = []
    tolerance: float = 0.0  # A value this close to a cut may count on either side.
    dates: bool = False  # The numbers are seconds since 1970.
    usual: list[float] = []
    low: list[float] = []
    high: list[float] = []

    @classmethod
    def of(cls, values: np.ndarray, tolerance: float = 0.0) -> Self:
        """`values` are numbers, or text as objects, in order of time."""
        values = values[:: len(values) // MOST_ROWS + 1]
        if values.dtype.kind == "f":
            known = values[~np.isnan(values)]
            cuts = np.unique(np.quantile(known, CUTS, method="nearest")).tolist() if len(known) else []
            bare = cls(rows=len(values), cuts=cuts, tolerance=tolerance)
        else:
            names, counts = np.unique(values, return_counts=True)
            bare = cls(rows=len(values), categories=names[np.argsort(-counts)[:CATEGORIES]].tolist())
        return bare._measured(values)

    @classmethod
    def of_dates(cls, seconds: np.ndarray) -> Self:
        """Dates move on as time passes, so later ones are always usual. Earlier and blank ones may not be."""
        seconds = seconds[:: len(seconds) // MOST_ROWS + 1]
        if cuts := cls.of(seconds).cuts:
            cuts = [float(np.nanmin(seconds)) - 1, *cuts]
        found = cls(rows=len(seconds), cuts=cuts, dates=True)._measured(seconds)
        return found.model_copy(update={"low": [*[0.0] * len(cuts), found.low[-1]]})

    def _measured(self, values: np.ndarray) -> Self:
        spans = np.array_split(values, np.clip(len(values) // SPAN_ROWS, 1, MOST_SPANS))
        usual, shares = self.shares(values), np.array([self.shares(span) for span in spans])
        surprise = 2 * len(spans[0]) * _divergence(shares, usual, len(values)).sum(axis=0)
        uneven = len(spans) > 1 and chdtrc(len(spans) - 1, surprise.max()) < UNEVEN
        low, high = (shares.min(axis=0), shares.max(axis=0)) if uneven else (usual, usual)
        return self.model_copy(update={"usual": usual.tolist(), "low": low.tolist(), "high": high.tolist()})

    @property
    def swing(self) -> float:
        return float(np.subtract(self.high, self.low).max())

    def widened(self, by: float) -> Self:
        low, high = np.maximum(np.subtract(self.low, by), 0), np.minimum(np.add(self.high, by), 1)
        return self.model_copy(update={"low": low.tolist(), "high": high.tolist()})

    def shares(self, values: np.ndarray, leeway: float = 0.0) -> np.ndarray:
        """The last is that of blank numbers, or of all other categories."""
        if self.categories:
            shares = [np.mean(values == name) for name in self.categories]
            return np.clip([*shares, 1 - sum(shares)], 0, 1)
        below = np.searchsorted(np.sort(values), np.add(self.cuts, leeway), side="right")
        return np.append(below / len(values), np.isnan(values).mean())

    def moved(self, values: np.ndarray, chance: float) -> str | None:
        """In words, the share that is furthest out, if that matters and is beyond chance."""
        least, most = (self.shares(values, sign * self.tolerance) for sign in (-1, 1))
        found = np.clip(self.usual, least, most)
        nearest = np.clip(found, self.low, self.high)
        rows = 1 / (1 / len(values) + 1 / self.rows)
        sure = rows * _divergence(found, nearest, self.rows) > -math.log(chance)  # Chernoff's bound.
        gaps = np.abs(found - nearest) * sure
        if gaps.max() < MATTERS:
            return None
        at = len(gaps) - 1 if gaps[-1] >= MATTERS else int(gaps.argmax())
        now, before = found[at], self.usual[at]
        if self.categories:
            kind = [*(repr(name) if name else "blank" for name in self.categories), "new or rare"][at]
        elif at == len(self.cuts):
            kind = "blank"
        elif self.dates:
            kind = f"on or before {np.datetime64(int(self.cuts[at]), 's').astype('M8[D]')}"
        elif now < before:
            kind, now, before = f"above {self.cuts[at]:.6g}", 1 - now - found[-1], 1 - before - self.usual[-1]
        else:
            kind = f"at most {self.cuts[at]:.6g}"
        return f"is {kind} in {abs(now):.0%} of the rows, and was in {abs(before):.0%}"


class Tested(Protocol):
    def moved(self, values: np.ndarray, chance: float, /) -> str | None: ...


def moved_columns(
    profiles: Mapping[str, Tested], batch: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, str]]:
    for name, profile in profiles.items():
        if how := profile.moved(batch[name], CHANCE / len(profiles)):
            yield name, how


def _divergence(found: np.ndarray, expected: np.ndarray, rows: int) -> np.ndarray:
    """Kullback–Leibler's, between shares. What none of so many rows showed may still happen."""
    expected = np.clip(expected, 1 / (rows + 2), 1 - 1 / (rows + 2))
    return rel_entr(found, expected) + rel_entr(1 - found, 1 - expected)
