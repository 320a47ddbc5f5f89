"""64-bit hashes of rows, the same in every process, on every machine and in every release."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def mixed(numbers: np.ndarray) -> np.ndarray:
    """Map uint64 numbers to ones that look unrelated, by the finalizer of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    return numbers ^ (numbers >> np.uint64(31))


def of_contents(contents: Iterable[Any]) -> np.ndarray:
    """One for each string, bytes or array."""
    pieces = (
        content.encode(errors="replace") if isinstance(content, str) else content for content in contents
    )
    return np.frombuffer(b"".join(hashlib.sha256(piece).digest()[:8] for piece in pieces), "<u8")


def of_rows(names: list[str], values: np.ndarray, labels: Mapping[str, list[str]]) -> np.ndarray:
    """Of images, or of [rows, columns] values in any order of columns."""
    if values.ndim > 2:
        return of_contents(np.ascontiguousarray(values))
    total = np.zeros(len(values), np.uint64)
    for name, column in zip(names, values.T, strict=True):
        total += of_cells(name, column, labels.get(name))
    return total


def of_cells(name: str, column: np.ndarray, labels: list[str] | None) -> np.ndarray:
    """Of numbers, or of codes into `labels`. A missing cell has 0."""
    if labels is None:
        bits, missing = (column + 0.0).view(np.uint64), np.isnan(column)  # Adding 0 turns −0 into 0.
    else:
        codes = column.astype(int)
        bits, missing = of_contents(labels)[codes], np.array([not label for label in labels])[codes]
    return np.where(missing, 0, mixed(mixed(bits) + of_contents([name.strip().casefold()])))


def copy_numbers(hashes: np.ndarray) -> np.ndarray:
    """0 for the first row with its hash, 1 for the second, and so on."""
    order = np.argsort(hashes, kind="stable")
    numbers = np.empty(len(hashes), np.uint64)
    numbers[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return numbers
