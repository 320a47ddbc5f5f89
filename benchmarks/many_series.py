"""The time and the peak memory of `add` and of each stage, on many made-up daily series.

python -m benchmarks.many_series SERIES ROWS HORIZON [options of add]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.workspace import print_stage_costs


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
        made_up(int(series), int(rows)).to_parquet(path := Path(scratch, "many.parquet"))
        columns = ["--time", "day", "--target", "sales", "--group", "item", "--horizon", horizon]
        print_stage_costs(Path(scratch), path, *columns, *options)


if __name__ == "__main__":
    main()
