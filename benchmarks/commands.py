"""Time every command, with its peak memory, on a small input and one a hundred times larger.

python -m benchmarks.commands [table|series|images] [--small N]

The model is the one that `add --no-pretrained` writes. `compare` sets it beside a linear one, on which
`sweep` runs two trials. `serve` and `ui` are timed until they are ready.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.workspace import Cost, measure, noted, print_costs
from tensorrail.settings.editing import edit_yaml

READY = {"serve": "Serving at", "ui": "Ctrl-C ends it"}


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
    "table": (table, 500),
    "series": (series, 1000),
    "images": (images, 100),
}


def add_linear_experiment(work: Path) -> None:
    with edit_yaml(work / "params.yaml") as params:
        window = dict(params["experiments"]["it"]["window"])
        sections = {"window": window, "model": {"kind": "linear"}, "train": {"steps": 200}, "evaluate": {}}
        params["experiments"]["linear"] = {"dataset": "it", **sections}


def costs(make: Maker, size: int, scratch: Path) -> dict[str, Cost]:
    (path, options), work = make(scratch, size), scratch / "work"
    work.mkdir()
    found = {}

    def time(command: str, *words: object) -> None:
        cost = measure(
            work, "tensorrail", command, *words, until=READY.get(command, ""), stop=command in READY
        )
        found[f"`{command}`"] = noted(f"{size:,}: {command}", cost)

    time("init", "--empty", work)
    if path.is_file():
        time("inspect", path)
    time("add", "it", path, "--no-pretrained", *options)
    add_linear_experiment(work)
    time("run")
    time("show")
    time("predict", "it", path, "--output", scratch / "predictions.csv")
    time("score", "it", path)
    time("compare", "it", "linear")
    time("export", "it", scratch / "export")
    time("promote", "it", "--force")
    time("update", "it")
    time("report", "it")
    time("serve", "it", "--port", 0)
    measure(work, "tensorrail", "promote", "it", "--from", "linear", "--force")
    time("rollback", "it")
    time("sweep", "linear", "train.learning_rate=0.01,0.03")
    time("ui", "--port", 0)
    time("remove", "linear")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", nargs="?", choices=INPUTS, default="table")
    parser.add_argument("--small", type=int, metavar="N", help="rows or images in the small input")
    arguments = parser.parse_args()
    make, small = INPUTS[arguments.kind]
    columns = {}
    for size in (small := arguments.small or small, 100 * small):
        with tempfile.TemporaryDirectory() as scratch:
            columns[f"{arguments.kind.capitalize()}, {size:,}"] = costs(make, size, Path(scratch))
    print_costs(columns)


if __name__ == "__main__":
    main()
