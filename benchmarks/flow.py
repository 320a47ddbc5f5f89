"""Time `tensorrail run` beside DVC, each in a fresh copy of this workspace, and compare their outputs.

python -m benchmarks.flow [NAME...] [--jobs N]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.workspace import fresh_copy, measure

IDLE_REPEATS = 5


def output_hashes(folder: Path) -> dict[str, str]:
    stages = YAML(typ="safe").load(folder / "dvc.lock")["stages"].values()
    return {
        out["path"]: out["md5"]
        for stage in stages
        for out in stage["outs"]
        if (folder / out["path"]).exists()
    }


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
            statistics.median(measure(ours, *command).seconds for _ in range(IDLE_REPEATS))
            for command in (status, run)
        )
        expected, found = output_hashes(theirs), output_hashes(ours)
    print("| | DVC | `tensorrail run` | |\n|---|---|---|---|")
    print(
        f"| Cold, beside `dvc repro` | {serial:.1f} s | {parallel:.1f} s | {serial / parallel:.2f}× as fast |"
    )
    print(
        f"| Nothing to do, beside `dvc status` | {checked:.1f} s | {idle:.1f} s | {idle - checked:+.1f} s |"
    )
    if differing := sorted({path for path, _ in expected.items() ^ found.items()}):
        sys.exit(f"These outputs differ: {', '.join(differing)}")
    print(f"\nAll {len(expected)} outputs have the same hashes.")


if __name__ == "__main__":
    main()
