"""Add and build a made-up table with the defaults, and give each stage's time and peak memory.

    python -m benchmarks.large_table ROWS NUMBERS CATEGORIES

NUMBERS and CATEGORIES are how many columns of each. The latter have from 3 to 3,000 values.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.workspace import print_stage_costs


def made_up(rows: int, numbers: int, categories: int) -> pd.DataFrame:
    random, columns = np.random.default_rng(0), {}
    signal = np.zeros(rows)
    for at in range(numbers):
        columns[f"number {at}"] = values = random.normal(size=rows).round(3)
        signal += np.sin(values * random.normal() + signal) / (1 + at) ** 0.5
    for at in range(categories):
        codes = random.integers(levels := (3, 10, 30, 300, 3000)[at % 5], size=rows)
        columns[f"kind {at}"] = np.array([f"sort {code}" for code in range(levels)])[codes]
        signal += random.normal(size=levels)[codes] / (1 + at) ** 0.5
    return pd.DataFrame(columns | {"target": (signal + random.normal(size=rows)).round(3)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("rows", "numbers", "categories"):
        parser.add_argument(name, type=int)
    with tempfile.TemporaryDirectory() as scratch:
        made_up(**vars(parser.parse_args())).to_csv(path := Path(scratch, "table.csv"), index=False)
        print_stage_costs(Path(scratch), path)


if __name__ == "__main__":
    main()
