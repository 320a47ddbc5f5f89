"""Which rows a scored model was fitted or tuned on, in a form that can be found again in other data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from tensorrail.data import hashing, splits
from tensorrail.data.storage.dataset import Dataset, Part
from tensorrail.errors import UserError

FITTED = (Part.TRAIN, Part.VALIDATION)


@dataclass(frozen=True)
class Seen:
    """Hashes and times alone, so that a promoted model carries none of the data.

    Of a table or images:
        identities: [rows] of each row's entity, ID or content.
        inputs: [rows] of its inputs, which find the row where the file has gained a column or lost its IDs.
        fitted: [rows] of bool.
        inputs_repeat: [] of bool: the columns allow so few combinations that equal rows are other cases.
    Of series:
        series: [series] of each one's name.
        until: [series] the last time that was fitted on, or −inf.
    """

    arrays: dict[str, np.ndarray]

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        fitted = np.isin(dataset.parts, FITTED)
        if dataset.schema.calendar:
            _, times, groups = dataset.timeline()
            until = np.full(len(dataset.labels.groups), -np.inf)
            np.maximum.at(until, groups[fitted], times[fitted])
            return cls({"series": hashing.of_contents(dataset.labels.groups), "until": until})
        repeat, inputs = splits.agree_by_chance(dataset.values), _inputs(dataset, slice(None))
        identities = _identities(dataset, repeat, inputs)
        return cls(
            {"identities": identities, "inputs": inputs, "fitted": fitted, "inputs_repeat": np.array(repeat)}
        )

    def among(self, dataset: Dataset, cases: np.ndarray) -> np.ndarray:
        """[cases] of bool. `dataset` has the model's own inputs."""
        return self._origins(dataset, cases) if dataset.schema.calendar else self._rows(dataset, cases)

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **self.arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as arrays:
                return cls(dict(arrays))
        except (BadZipFile, ValueError, EOFError) as error:
            raise UserError(f"{path} is damaged; restore it with `dvc checkout --force`") from error

    def _origins(self, dataset: Dataset, origins: np.ndarray) -> np.ndarray:
        """Those that forecast a fitted time. Dated series move together, so there any series' time counts."""
        calendar, times, groups = dataset.timeline()
        if calendar.unit != "number":
            return times[origins + 1] <= self.arrays["until"].max()
        until = dict(zip(self.arrays["series"].tolist(), self.arrays["until"], strict=True))
        names = hashing.of_contents(dataset.labels.groups).tolist()
        return times[origins + 1] <= np.array([until.get(name, -np.inf) for name in names])[groups[origins]]

    def _rows(self, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        known, fitted, repeat = (self.arrays[key] for key in ("identities", "fitted", "inputs_repeat"))
        identities = _identities(dataset, bool(repeat))
        seen = np.isin(identities[rows], known[fitted])
        if not (repeat and np.isin(identities, known).any()):
            seen |= np.isin(_inputs(dataset, rows), self.arrays["inputs"][fitted])
        if dataset.groups is None:
            return seen
        return np.isin(dataset.groups[rows], dataset.groups[rows][seen])  # So are its entity's other rows.


def _inputs(dataset: Dataset, rows: np.ndarray | slice) -> np.ndarray:
    return hashing.of_rows(dataset.schema.input_names, dataset.values[rows], dataset.labels.inputs)


def _identities(dataset: Dataset, inputs_repeat: bool, inputs: np.ndarray | None = None) -> np.ndarray:
    """As the split tells rows apart."""
    hashes = dataset.hashes
    if hashes is None:
        hashes = _inputs(dataset, slice(None)) if inputs is None else inputs
    alone = dataset.groups is None and not dataset.schema.name_of("key")
    return hashes + hashing.copy_numbers(hashes) if inputs_repeat and alone else hashes
