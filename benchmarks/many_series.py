"""The time and the peak memory of `add` and of each stage, on many made-up daily series.

python -m benchmarks.many_series SERIES ROWS HORIZON [options of add]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.workspace import fresh_copy, measure


def made_up(series: int, rows: int) -> pd.DataFrame:
    """Counts around a drifting level, with a weekly pattern."""
    random = np.random.default_rng(0)
    level = random.normal(3, 1, (series, 1)) + random.normal(0, 0.02, (series, rows)).cumsum(axis=1)
    week = random.normal(0, 0.3, (series, 7))[:, np.arange(rows) % 7]
    days = np.tile(pd.date_range("2015-01-01", periods=rows), series)
    sales = random.poisson(np.exp(level + week)).ravel()
    return pd.DataFrame({"item": np.repeat(np.arange(series), rows), "day": days, "sales": sales})


def main() -> None:
    series, rows, horizon, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = fresh_copy(Path(scratch, "work"), {"datasets": {}, "experiments": {}})
        made_up(int(series), int(rows)).to_parquet(path := Path(scratch, "many.parquet"))
        columns = ["--time", "day", "--target", "sales", "--group", "item", "--horizon", horizon]
        commands = {"add": ["tensorrail", "add", "many", str(path), *columns, *options]}
        commands |= {stage: ["dvc", "repro", f"{stage}@many"] for stage in ("window", "train", "evaluate")}
        print("| Up to | Time | Peak memory |\n|---|---|---|")
        for name, command in commands.items():
            cost = measure(folder, *command)
            print(f"| {name} | {cost.seconds:.0f} s | {cost.megabytes:,.0f} MB |", flush=True)
        print(*(line for line in cost.output.splitlines() if line.startswith("many:")))


if __name__ == "__main__":
    main()
