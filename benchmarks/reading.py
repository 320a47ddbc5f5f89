"""Time and peak memory of ingesting a large CSV, beside pandas: `python -m benchmarks.reading [ROWS]`."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tensorrail.data.sources.load import load_source
from tensorrail.settings.dataset import SeriesSource

REPEATS = 3  # The best counts, for pandas too.
PRICES = ["open", "high", "low", "close"]
PANDAS_OPTIONS: dict[str, dict[str, Any]] = {
    "ISO": {},
    "German": {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M:%S"},
}


def write(path: Path, rows: int, dialect: str) -> None:
    """A price for every minute."""
    random = np.random.default_rng(0)
    times = pa.array(np.datetime64("2010-01-01", "s") + 60 * np.arange(rows)).cast(pa.string())
    walk = 10_000 + random.normal(size=rows).cumsum()
    columns = {name: pa.array((walk + random.random(rows)).round(2)).cast(pa.string()) for name in PRICES}
    if dialect == "German":
        times = pc.replace_substring_regex(times, r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1")
        columns = {name: pc.replace_substring(cells, ".", ",") for name, cells in columns.items()}
    table = pa.table({"time": times, **columns, "volume": random.integers(10**6, size=rows)})
    options = pa.csv.WriteOptions(delimiter=PANDAS_OPTIONS[dialect].get("sep", ","), quoting_style="none")
    pa.csv.write_csv(table, path, options)


def with_pandas(path: Path, dialect: str) -> None:
    pd.read_csv(path, parse_dates=["time"], **PANDAS_OPTIONS[dialect])


def ingest(path: Path, features: list[str]) -> None:
    source = SeriesSource(kind="series", path=str(path), time="time", target="close", features=features)
    with tempfile.TemporaryDirectory() as folder:
        load_source(source, note=lambda line: None).save(Path(folder) / "dataset")


def timed(job: Callable[..., None], *arguments: Any) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    job(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak / 1e9


def apart(job: Callable[..., None], *arguments: Any) -> tuple[float, float]:
    """Run in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, job, *arguments).result()


def main(most_rows: int) -> None:
    print("| Rows | Dialect | Columns used | pandas | Ingest | Ratio | Peak memory |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "prices.csv"
        for rows, dialect in [(most_rows // 10, "ISO"), (most_rows, "ISO"), (most_rows, "German")]:
            apart(write, path, rows, dialect)
            peer, _ = min(apart(with_pandas, path, dialect) for _ in range(REPEATS))
            for features in [[], [*PRICES[:3], "volume"]]:
                seconds, peak = min(apart(ingest, path, features) for _ in range(REPEATS))
                print(
                    f"| {rows:,} | {dialect} | {2 + len(features)} of 6 | {peer:.2f} s | {seconds:.2f} s "
                    f"| {seconds / peer:.2f} | {peak:.2f} GB |"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000)
