"""How the columns of new data differ from the training rows. The data may come in any number of pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tensorrail.data.schema import Column, Summary
from tensorrail.phrases import counted

FAR = 3  # Times the spread of the training values, past their ends.
FACTOR = 10  # A change of unit multiplies by at least this, but for a few such as pounds.
BATCH = 20  # From this many rows, their median says more than each row does.
NOTED_FACTOR = 5  # A median that moved by this much is worth a note.
OUTSIDE_SHARE = 0.25  # With fewer rows outside the range, a moved median may be one kind of honest case.
FEW_MISSING = 0.1  # Of the training rows.
SAMPLE = 20_000  # Values kept for a median, of those before the latest piece.


class Finding(NamedTuple):
    text: str
    objection: bool  # It would make most of the answers wrong. Otherwise it is a note on what is new.
    column: str
    line: int | None = None


@dataclass
class Tally:
    """One column's new values, counted against its training values in bounded memory."""

    column: Column
    unit: str | None = None
    rows: int = 0
    blank: int = 0
    zero: int = 0
    far: int = 0
    strange: int = 0  # Numbers outside the training range, or unseen categories.
    example: tuple[Any, int] = ("", 0)  # The first of those, and its line.
    sample: np.ndarray = field(default_factory=lambda: np.empty(0))
    sampled: float = 1.0  # The share of the values that is in it.

    def add(self, cells: Any, lines: np.ndarray, unit: str | None, unseen: np.ndarray | None = None) -> None:
        """`cells` is an array. `unseen` marks those that are none of the model's categories."""
        blank = (
            cells.is_null().to_numpy(zero_copy_only=False) if isinstance(cells, pa.Array) else pd.isna(cells)
        )
        self.rows += len(cells)
        self.blank += _count(blank)
        self.unit = self.unit or unit
        if unseen is not None:
            self._add_strange(cells, lines, unseen & ~blank)
        elif self.column.type == "number" and (trained := self.column.summary) and trained.percentiles:
            self._add_sample(cells[~blank])
            if _count(cells < trained.percentiles[0]) or _count(cells > trained.percentiles[100]):
                self._add_strange(cells, lines, _outside(cells, trained))
                self.zero += _count(cells == 0)  # It matters only where training had none.
                self.far += _count(_far(cells, trained))

    def findings(self) -> Iterator[Finding]:
        column, name, trained = self.column, self.column.name, self.column.summary
        numeric = column.type == "number" and self.blank < self.rows
        if numeric and self.unit and column.unit and self.unit != column.unit:
            yield Finding(f"{name!r} is in {self.unit}, and was in {column.unit} in training", True, name)
        elif trained and (wiped := self._wiped(trained)):
            yield Finding(f"{name!r} is {wiped}", True, name)
        elif numeric and trained and trained.percentiles:
            yield from self._of_numbers(trained)
        elif self.strange:
            value, line = self.example
            # Where training had many rare values, such as names or places, new ones are to be expected.
            few_kinds = trained and sum(share for share in trained.shares if share > 0.01) > 0.9
            mostly = bool(few_kinds) and self.rows >= BATCH and self.strange > self.rows / 2
            found = f"{name!r} has unseen values, such as {value!r}, in {counted(self.strange, 'row')}"
            yield Finding(found, mostly, name, line)

    def _add_strange(self, cells: Any, lines: np.ndarray, strange: np.ndarray) -> None:
        if (count := _count(strange)) and not self.strange:
            at = int(strange.argmax())
            self.example = cells[at : at + 1].tolist()[0], int(lines[at])
        self.strange += count

    def _add_sample(self, values: np.ndarray) -> None:
        if len(self.sample) > SAMPLE or self.sampled < 1:
            random, kept = np.random.default_rng(self.rows), SAMPLE / max(len(self.sample), SAMPLE)
            self.sample = self.sample[random.random(len(self.sample)) < kept]
            self.sampled *= kept
            values = values[random.random(len(values)) < self.sampled]
        self.sample = np.concatenate([self.sample, values]) if len(self.sample) else values

    def _wiped(self, trained: Summary) -> str:
        """How a batch lost most of a column's values, as a failed join or export leaves it, if it did."""
        if (rows := self.rows) < BATCH:
            return ""
        if trained.missing < FEW_MISSING and self.blank > rows / 2:
            return f"blank in {self.blank:,} of {rows:,} rows, and was in {trained.missing:.0%} in training"
        if (least := trained.percentiles.get(0, 0)) > 0 and self.zero > rows / 2:
            return f"0 in {self.zero:,} of {rows:,} rows, and was at least {least:g} in training"
        return ""

    def _of_numbers(self, trained: Summary) -> Iterator[Finding]:
        known, at, name = self.rows - self.blank, trained.percentiles, self.column.name
        median = float(np.median(self.sample)) if known >= BATCH and len(self.sample) else 0.0
        # A skewed column can change its unit and still lie mostly inside its long range.
        moved = max(median / at[50], at[50] / median) if min(median, at[50]) > 0 else 1
        lost_unit = bool(self.column.unit) != bool(self.unit) and self.strange > known / 2
        shifted = self.far > known / 2 or (moved > FACTOR and not at[5] <= median <= at[95])
        far = self.strange >= OUTSIDE_SHARE * known and (lost_unit or shifted)
        if self.strange:
            span, (value, line) = f"{at[0]:g} to {at[100]:g} {self.column.unit or ''}".strip(), self.example
            where = f"in {self.strange:,} of {self.rows:,} rows, such as {value:g} on line {line}"
            yield Finding(f"{name!r} is outside its training range of {span} {where}", far, name, line)
        if not far and moved > NOTED_FACTOR:
            found = f"{name!r} has a median of {median:g}, and had {at[50]:g} in training; check its unit"
            yield Finding(found, False, name)


def compare_with_training(columns: list[Column], frame: pd.DataFrame, units: dict[str, str]) -> list[Finding]:
    """For those of the columns that a frame has. Its index holds the lines."""
    tallies = [Tally(column) for column in columns if column.name in frame]
    for tally in tallies:
        tally.add(frame[tally.column.name].to_numpy(), frame.index.to_numpy(), units.get(tally.column.name))
    return [finding for tally in tallies for finding in tally.findings()]


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def _outside(values: np.ndarray, trained: Summary) -> np.ndarray:
    """Past the training range by more than a tenth of it. New rows often pass it by a little."""
    low, high = trained.percentiles[0], trained.percentiles[100]
    margin = 0.1 * (high - low)
    return (values < (max(low - margin, low / 2) if low > 0 else low - margin)) | (values > high + margin)


def _far(values: np.ndarray, trained: Summary) -> np.ndarray:
    at = trained.percentiles
    reach = FAR * (at[99] - at[1] or at[100] - at[0] or abs(at[50]) or np.inf)
    return (values > at[100] + reach) | (values < at[0] - reach) | ((values > 0) & (values < at[0] / FACTOR))
