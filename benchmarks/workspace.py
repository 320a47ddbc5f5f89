"""A scratch copy of this workspace, and the cost of a command in it."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorrail.orchestration.programs import environment
from tensorrail.settings.editing import edit_yaml
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

# A child starts with its parent's peak memory, so commands are started from this small process.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime, file=file)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # The peak of the largest process.
    output: str
    processor_seconds: float


def fresh_copy(folder: Path, params: dict[str, Any] | None = None) -> Path:
    """What a clone would hold, with uncommitted work: no outputs, no cache and no Prefect database.

    With `params`, it has those datasets and experiments alone.
    """
    listing = git(root(), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listing.split("\0"):
        if (root() / name).is_file() and not (params and name.startswith(("dvc.lock", "reports/"))):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root() / name, folder / name)
    if params:
        with edit_yaml(folder / "params.yaml") as document:
            document.update(params)
    measure(folder, "git", "init", "--initial-branch=main")
    measure(folder, "git", "config", "user.name", "Benchmark")
    measure(folder, "git", "config", "user.email", "benchmark@example.com")
    return folder


def measure(folder: Path, *command: object) -> Cost:
    words, variables = list(map(str, command)), environment()
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    # To files, not pipes: a command may leave a worker behind that holds them open.
    with tempfile.TemporaryDirectory() as scratch:
        output, errors, figures = (Path(scratch, name) for name in ("output", "errors", "figures"))
        with output.open("w") as out, errors.open("w") as err:
            timer = [sys.executable, "-S", "-c", TIMER, str(figures), *words]
            failed = subprocess.call(timer, cwd=folder, env=variables, stdout=out, stderr=err)
        if failed:
            sys.exit(f"{' '.join(words)} failed:\n{output.read_text()}{errors.read_text()}")
        seconds, peak, processor = map(float, figures.read_text().split())
        return Cost(
            seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output.read_text(), processor
        )


def print_stage_costs(scratch: Path, path: Path, *options: str) -> None:
    """Add a file to a new workspace, and build it a few stages at a time."""
    measure(scratch, "tensorrail", "init", "--empty", work := scratch / "work")
    commands = {"add": ["tensorrail", "add", "it", str(path), *options]}
    commands |= {stage: ["dvc", "repro", f"{stage}@it"] for stage in ("window", "train", "evaluate")}
    print("| Up to | Time | Peak memory |\n|---|---|---|")
    for name, command in commands.items():
        cost = measure(work, *command)
        print(f"| {name} | {cost.seconds:.0f} s | {cost.megabytes:,.0f} MB |", flush=True)
    print(*(line for line in cost.output.splitlines() if line.startswith("it:")))
