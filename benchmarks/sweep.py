"""Time a grid of short `sine_lstm` trials: `tensorrail sweep` beside `dvc exp run --queue`.

    python -m benchmarks.sweep [--trials N] [--steps N]

Each contender gets a copy of one workspace in which `sine_lstm` is built, so that DVC reruns only
training and evaluation. Every start-up is timed. The run fails unless all give the same scores.
"""

import csv
import json
import shutil
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.workspace import fresh_copy, measure
from tensorrail.settings.params import read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

NAME = "sine_lstm"


def build(workspace: Path, steps: int) -> None:
    """A committed workspace with this experiment alone, which spares DVC reading the others."""
    params = read_params(root() / paths.PARAMS)
    experiment = params["experiments"][NAME]
    experiment["train"]["steps"] = steps
    datasets = {experiment["dataset"]: params["datasets"][experiment["dataset"]]}
    fresh_copy(workspace, {"datasets": datasets, "experiments": {NAME: experiment}})
    measure(workspace, "dvc", "repro")
    measure(workspace, "git", "add", "--all")
    measure(workspace, "git", "commit", "--message=Build")


def with_sweep(workspace: Path, rates: str) -> tuple[float, list[float]]:
    """The seconds it took, and each trial's validation MAE."""
    start = time.perf_counter()
    measure(workspace, "tensorrail", "sweep", NAME, f"train.learning_rate={rates}")
    seconds = time.perf_counter() - start
    with (workspace / "reports" / NAME / "sweep" / "trials.csv").open() as file:
        return seconds, [float(row["mae"]) for row in csv.DictReader(file)]


def with_queue(jobs: int, workspace: Path, rates: str) -> tuple[float, list[float]]:
    start = time.perf_counter()
    measure(
        workspace, "dvc", "exp", "run", "--queue", "-S", f"experiments.{NAME}.train.learning_rate={rates}"
    )
    measure(workspace, "dvc", "exp", "run", "--run-all", "--jobs", str(jobs))
    seconds = time.perf_counter() - start
    measure(workspace, "dvc", "queue", "stop")
    commits = measure(
        workspace, "git", "for-each-ref", "--format=%(objectname)", "refs/exps/??/*/*"
    ).output.split()
    files = [
        measure(workspace, "git", "show", f"{commit}:reports/{NAME}/metrics.json").output
        for commit in commits
    ]
    return seconds, [json.loads(text)["validation"]["mae"] for text in files]


CONTENDERS: dict[str, Callable[[Path, str], tuple[float, list[float]]]] = {
    "`tensorrail sweep`": with_sweep,
    "`dvc exp run --queue`, 1 job": partial(with_queue, 1),
    "`dvc exp run --queue`, 2 jobs": partial(with_queue, 2),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=24, help="learning rates to try (default: 24)")
    parser.add_argument("--steps", type=int, default=300, help="training steps in each trial (default: 300)")
    arguments = parser.parse_args()
    rates = ",".join(f"{rate:.6f}" for rate in np.geomspace(0.001, 0.03, arguments.trials))
    results: list[tuple[float, list[float]]] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        build(built := Path(folder, "built"), arguments.steps)
        print(f"| {arguments.trials} trials of {arguments.steps} steps | Time | For each trial | Ratio |")
        print("| --- | --- | --- | --- |")
        for label, contender in CONTENDERS.items():
            seconds, scores = contender(shutil.copytree(built, Path(folder, str(len(results)))), rates)
            results.append((seconds, sorted(scores)))
            if len(scores) != arguments.trials or sorted(scores) != results[0][1]:
                raise SystemExit(f"{label} gave other scores: {sorted(scores)}, not {results[0][1]}")
            cells = f"{seconds:.1f} s", f"{seconds / len(scores):.1f} s", f"{seconds / results[0][0]:.1f}×"
            print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
