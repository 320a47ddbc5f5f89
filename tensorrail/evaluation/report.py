"""The contents of `reports/NAME`."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tensorrail.data.reading.writing import write_csv
from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.predictor import Model
from tensorrail.settings.experiment import Evaluate
from tensorrail.tasks.scoring import Outcome


@dataclass(frozen=True)
class Findings:
    """What a task's reporter has to work from. `rows` are the test cases and `rule` is the best baseline."""

    model: Model
    dataset: Dataset
    settings: Evaluate
    rows: Any
    test: Outcome
    rule: str


@dataclass
class Report:
    summary: str
    metrics: dict[str, Any]
    plots: dict[str, Figure]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    forecast: pd.DataFrame | None = None

    def save(self, place: Callable[[str], Path]) -> None:
        """`place` gives the path for each of the report's files and folders."""
        place("metrics.json").write_text(
            json.dumps(self.metrics, indent=2, ensure_ascii=False) + "\n", "utf-8"
        )
        plots, tables = place("plots"), place("tables")
        plots.mkdir()
        tables.mkdir()
        for name, figure in self.plots.items():
            figure.savefig(plots / f"{name}.png", pil_kwargs={"compress_level": 3})
        for name, table in self.tables.items():
            write_csv(table, tables / f"{name}.csv")
        if self.forecast is None:  # DVC expects the same outputs of every experiment.
            place("forecast.csv").write_text("# Only a series has a forecast.\n")
        else:
            write_csv(self.forecast, place("forecast.csv"))
