"""Time `tensorrail run` beside DVC, each in a fresh copy of this workspace, and compare their outputs.

python -m benchmarks.flow [NAME...] [--jobs N]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.workspace import Cost, fresh_copy, measure
from tensorrail.settings.editing import edit_yaml

REPEATS = 3
CHANGED = "quadratic"


def output_hashes(folder: Path) -> dict[str, str]:
    stages = YAML(typ="safe").load(folder / "dvc.lock")["stages"].values()
    return {
        out["path"]: out["md5"]
        for stage in stages
        for out in stage["outs"]
        if (folder / out["path"]).exists()
    }


def after_a_change(folder: Path, *command: str, until: str = "") -> Cost:
    """The median run, each after one small experiment is given a seed that it has not had."""
    costs = []
    for _ in range(REPEATS):
        with edit_yaml(folder / "params.yaml") as params:
            params["experiments"][CHANGED]["train"]["seed"] += 1
        costs.append(measure(folder, *command, until=until))
    return sorted(costs, key=lambda cost: cost.seconds_to_answer)[REPEATS // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    targets = [f"evaluate@{name}" for name in arguments.names]
    run = ["tensorrail", "run", *arguments.names, *(["--jobs", arguments.jobs] if arguments.jobs else [])]
    status = ["dvc", "status", *(["--with-deps", *targets] if targets else [])]
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = fresh_copy(Path(scratch, "dvc")), fresh_copy(Path(scratch, "tensorrail"))
        serial, parallel = measure(theirs, "dvc", "repro", *targets).seconds, measure(ours, *run).seconds
        checked, idle = (
            statistics.median(measure(ours, *command).seconds for _ in range(REPEATS))
            for command in (status, run)
        )
        expected, found = output_hashes(theirs), output_hashes(ours)
        rebuilt = after_a_change(theirs, "dvc", "repro", f"evaluate@{CHANGED}").seconds
        changed = after_a_change(ours, "tensorrail", "run", CHANGED, until="Naive rule")
    print("| | DVC | `tensorrail run` | |\n|---|---|---|---|")
    print(
        f"| Cold, beside `dvc repro` | {serial:.1f} s | {parallel:.1f} s | {serial / parallel:.2f}× as fast |"
    )
    print(
        f"| Nothing to do, beside `dvc status` | {checked:.1f} s | {idle:.1f} s | {idle - checked:+.1f} s |"
    )
    times = {"to the new scores": changed.seconds_to_answer, "to its end": changed.seconds}
    for label, seconds in times.items():
        ratio = f"{rebuilt / seconds:.2f}× as fast"
        print(f"| One small change, {label} | {rebuilt:.1f} s | {seconds:.1f} s | {ratio} |")
    if differing := sorted({path for path, _ in expected.items() ^ found.items()}):
        sys.exit(f"These outputs differ: {', '.join(differing)}")
    print(f"\nAll {len(expected)} outputs have the same hashes.")


if __name__ == "__main__":
    main()
