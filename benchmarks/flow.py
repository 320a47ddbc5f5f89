"""Time `tensorrail run` beside DVC, each in a fresh copy of this workspace, and compare their outputs.

python benchmarks/flow.py [NAME...] [--jobs N]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[1]
IDLE_REPEATS = 5


def fresh_copy(folder: Path) -> Path:
    """What a clone would hold, with uncommitted work: no outputs, no cache and no Prefect database."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return folder


def seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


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
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    targets = [f"evaluate@{name}" for name in arguments.names]
    run = ["tensorrail", "run", *arguments.names, *(["--jobs", arguments.jobs] if arguments.jobs else [])]
    status = ["dvc", "status", *(["--with-deps", *targets] if targets else [])]
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = fresh_copy(Path(scratch, "dvc")), fresh_copy(Path(scratch, "tensorrail"))
        serial, parallel = seconds(["dvc", "repro", *targets], theirs), seconds(run, ours)
        checked, idle = (
            statistics.median(seconds(command, ours) for _ in range(IDLE_REPEATS))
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
