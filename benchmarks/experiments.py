"""Time the commands that look at the whole workspace, with few experiments and with ten times as many.

python -m benchmarks.experiments [--few N]

Each experiment is a linear model that trains in an instant, and all share one dataset.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.commands import table
from benchmarks.workspace import Cost, measure, noted, print_costs
from tensorrail.settings.editing import edit_yaml


def write_experiments(work: Path, count: int) -> None:
    with edit_yaml(work / "params.yaml") as params:
        source = {"kind": "generator", "path": "stages/generators/line.py", "rows": 200}
        params["datasets"] = {"line": {"source": source, "split": {}, "normalize": {}}}
        params["experiments"] = {
            f"seed_{seed}": {
                "dataset": "line",
                "window": {},
                "model": {"kind": "linear"},
                "train": {"optimizer": "sgd", "learning_rate": 0.1, "steps": 40, "seed": seed},
                "evaluate": {},
            }
            for seed in range(count)
        }


def costs(count: int, scratch: Path) -> dict[str, Cost]:
    measure(scratch, "tensorrail", "init", "--empty", work := scratch / "work")
    write_experiments(work, count)
    commands: dict[str, list[object]] = {
        "`run`, cold": ["tensorrail", "run"],
        "`run`, nothing to do": ["tensorrail", "run"],
        "`dvc status`": ["dvc", "status"],
        "`dvc repro`, nothing to do": ["dvc", "repro"],
        "`show`": ["tensorrail", "show"],
        "`add`": ["tensorrail", "add", "it", table(scratch, 500)[0], "--no-pretrained"],
        "`remove`": ["tensorrail", "remove", "seed_0"],
    }
    return {label: noted(f"{count}: {label}", measure(work, *words)) for label, words in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--few", type=int, default=10, metavar="N", help="default: 10")
    few, columns = parser.parse_args().few, {}
    for count in (few, 10 * few):
        with tempfile.TemporaryDirectory() as scratch:
            columns[f"{count} experiments"] = costs(count, Path(scratch))
    print_costs(columns)


if __name__ == "__main__":
    main()
