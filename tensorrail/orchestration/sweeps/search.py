"""Which point to try next: the next of a grid, or Optuna's choice."""

from typing import Protocol

from tensorrail.orchestration.sweeps.config import SweepConfig
from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.orchestration.sweeps.space import Point
from tensorrail.orchestration.sweeps.trials import Trial, describe


class Search(Protocol):
    def ask(self) -> Point | None:
        """A point not asked before, or None when the search is over."""

    def tell(self, trial: Trial) -> None:
        """Learn from a finished trial."""


class Grid:
    def __init__(self, config: SweepConfig) -> None:
        self._points = iter({describe(point): point for point in config.corners()}.values())

    def ask(self) -> Point | None:
        return next(self._points, None)

    def tell(self, trial: Trial) -> None:
        """A grid does not adapt."""


def open_search(config: SweepConfig, journal: Journal) -> Search:
    if not config.trials:
        return Grid(config)
    from tensorrail.orchestration.sweeps.study import Study  # A grid is spared importing Optuna.

    return Study(config, journal)
