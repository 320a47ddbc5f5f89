"""Time each command and stage, with its peak memory, on a small input and one a hundred times larger.

python -m benchmarks.commands [series] [table] [images]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.workspace import Cost, fresh_copy, measure

STAGES = ("ingest", "normalize", "window", "train", "evaluate")


def series(folder: Path, rows: int) -> tuple[Path, list[str]]:
    hours = pd.date_range("1960-01-01", periods=rows, freq="h")
    load = 100 + 10 * np.sin(np.arange(rows) * np.pi / 12) + np.random.default_rng(0).normal(size=rows)
    pd.DataFrame({"time": hours, "load": load.round(2)}).to_csv(folder / "series.csv", index=False)
    return folder / "series.csv", ["--horizon", "24"]


def table(folder: Path, rows: int) -> tuple[Path, list[str]]:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 8)).round(3), columns=list("abcdefgh"))
    frame["town"] = random.choice([f"town {number}" for number in range(30)], rows)
    frame["label"] = np.where(frame.a * frame.b + frame.c > random.normal(size=rows), "yes", "no")
    frame.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv", []


def images(folder: Path, count: int) -> tuple[Path, list[str]]:
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 200, (count, 28, 28), np.uint8)):
        pixels[7 * (number % 4)] += 50
        (folder / "images" / str(number % 4)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / "images" / str(number % 4) / f"{number}.png")
    return folder / "images", []


Maker = Callable[[Path, int], tuple[Path, list[str]]]
INPUTS: dict[str, tuple[Maker, int]] = {
    "series": (series, 5000),
    "table": (table, 5000),
    "images": (images, 200),
}


def costs(make: Maker, size: int, scratch: Path) -> dict[str, Cost]:
    path, options = make(scratch, size)
    work = fresh_copy(scratch / "work", {"datasets": {}, "experiments": {}})
    commands: dict[str, list[object]] = {"inspect": ["tensorrail", "inspect", path]} if path.is_file() else {}
    commands["add"] = ["tensorrail", "add", "data", path, *options]
    commands |= {stage: ["python", "-m", f"stages.{stage}", "data"] for stage in STAGES}
    commands["predict"] = ["tensorrail", "predict", "data", path]
    commands["export"] = ["tensorrail", "export", "data", scratch / "export"]
    commands["remove"] = ["tensorrail", "remove", "data"]
    return {label: measure(work, *command) for label, command in commands.items()}


def main() -> None:
    columns = {}
    for name in sys.argv[1:] or INPUTS:
        make, small = INPUTS[name]
        for size in (small, 100 * small):
            with tempfile.TemporaryDirectory() as scratch:
                columns[f"{name.capitalize()}, {size:,}"] = costs(make, size, Path(scratch))
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label in dict.fromkeys(label for column in columns.values() for label in column):
        cells = (
            f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" if (cost := column.get(label)) else ""
            for column in columns.values()
        )
        print(f"| `{label}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
