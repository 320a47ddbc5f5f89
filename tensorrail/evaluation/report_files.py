"""Read `reports/NAME` back."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorrail.errors import UserError
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    import pandas as pd

METRICS_FILE = "metrics.json"
SECTIONS = {"validation", "test", "baseline", "comparison"}


def report_file(experiment: str, file: str) -> Path:
    return root() / paths.REPORTS / experiment / file


def read_metrics(experiment: str) -> dict[str, Any]:
    try:
        metrics = json.loads(report_file(experiment, METRICS_FILE).read_bytes())
    except ValueError:
        metrics = {}
    if not isinstance(metrics, dict) or not metrics.keys() >= SECTIONS:
        path = paths.REPORTS / experiment / METRICS_FILE
        raise UserError(f"{path} is damaged or has a merge conflict; `dvc repro` writes it again")
    return metrics


def report_table(experiment: str, table: str, text: Sequence[str] = ()) -> "pd.DataFrame | None":
    """The columns in `text` stay text."""
    import pandas as pd  # `show` needs none.

    file = report_file(experiment, "forecast.csv" if table == "forecast" else f"tables/{table}.csv")
    if not file.exists():
        return None
    frame = pd.read_csv(file, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""])
    for name in frame.columns.intersection(list(text)):  # `write_csv` puts a ' before a formula.
        frame[name] = frame[name].fillna("").str.replace(r"^'(?=\s*[=+\-@].)", "", regex=True)
    return frame
