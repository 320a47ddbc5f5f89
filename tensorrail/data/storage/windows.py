"""An experiment's cases, as `window` writes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorrail.data.storage.folders import Folder, Record


class Windowing(Record):
    """How a series is cut into cases. Other data has the defaults."""

    length: int = 1
    horizon: int = 1
    season: int = 1
    every_step: bool = False
    calendar: bool = False
    masked: bool = False  # Training windows have padding or gaps, so an input says where.
    padded: bool = False
    origins: int | None = None  # The most that are scored in a part.
    quantiles: bool = False  # The members give quantiles, and their spans reach past the origin.


@dataclass(frozen=True)
class Windows(Folder):
    """Row numbers of the dataset: a case's own row, or for a series the last row that it sees."""

    windowing: Windowing
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    everything: np.ndarray  # For a refit.

    @classmethod
    def read_records(cls, folder: Path) -> dict[str, Record]:
        if not (folder / "plan.json").exists():
            return super().read_records(folder)
        from tensorrail.data.storage import format1

        return {"windowing": format1.windowing(format1.read(folder / "plan.json"))}
