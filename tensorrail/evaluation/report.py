"""The contents of `reports/NAME`."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tensorrail.data.reading.writing import write_csv
from tensorrail.data.storage.dataset import Dataset
from tensorrail.models.predictor import Predictor
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.scoring import HeldOut


@dataclass(frozen=True)
class Evaluation:
    """A model's answers for the test cases, with the leading metric and the naive rule that is best by it."""

    predictor: Predictor
    dataset: Dataset
    settings: Evaluate
    cases: HeldOut
    predicted: np.ndarray
    metric: str
    rule: str

    @property
    def baseline(self) -> np.ndarray:
        return self.cases.rules[self.rule]


@dataclass
class Report:
    metrics: dict[str, Any]
    plots: dict[str, Figure]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    forecast: pd.DataFrame | None = None

    @property
    def summary(self) -> str:
        comparison, baseline = self.metrics["comparison"], self.metrics["baseline"]
        name, chance = comparison["metric"], comparison.get("p_value")
        ours, naive = (
            "undefined" if x is None else f"{x:.4g}" for x in (self.metrics["test"][name], baseline[name])
        )
        text = f"test {name} {ours} against {naive} for {baseline['rule']}: {comparison['verdict']}"
        text += "" if chance is None else " (p < 0.001)" if chance < 0.001 else f" (p = {chance:.2g})"
        if sample := self.metrics.get("sample"):
            text += f"; scored on {sample['scored']:,} of {sample['of']:,} cases"
        return text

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
