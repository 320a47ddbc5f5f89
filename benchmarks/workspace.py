"""A scratch copy of this workspace, and the cost of a command in it."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorrail.orchestration.programs import environment
from tensorrail.settings.editing import edit_yaml
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

# A child starts with its parent's peak memory, so commands are started from this small process.
TIMER = """
import resource, signal, subprocess, sys, time
figures, output, until, then, *command = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
start, seen = time.perf_counter(), None
child = subprocess.Popen(command)
while until and not seen and child.poll() is None:
    time.sleep(0.02)
    with open(output) as file:
        seen = time.perf_counter() if until in file.read() else None
if stopped := seen and then == "stop":
    child.send_signal(signal.SIGINT)
status, end = child.wait(), time.perf_counter()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(figures, "w") as file:
    print(end - start, (seen or end) - start, used.ru_maxrss, used.ru_utime + used.ru_stime, file=file)
sys.exit(0 if stopped else status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # The peak of the largest process.
    output: str
    processor_seconds: float
    seconds_to_answer: float  # Until it printed the awaited text, or else until it ended.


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


def measure(folder: Path, *command: object, until: str = "", stop: bool = False) -> Cost:
    """`until` is a text to wait for in its output. With `stop`, the command then gets Ctrl-C."""
    words, variables = list(map(str, command)), environment()
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    # To files, not pipes: a command may leave a worker behind that holds them open.
    with tempfile.TemporaryDirectory() as scratch:
        output, errors, figures = (Path(scratch, name) for name in ("output", "errors", "figures"))
        with output.open("w") as out, errors.open("w") as err:
            timer = [
                sys.executable,
                "-S",
                "-c",
                TIMER,
                str(figures),
                str(output),
                until,
                "stop" * stop,
                *words,
            ]
            failed = subprocess.call(timer, cwd=folder, env=variables, stdout=out, stderr=err)
        if failed:
            sys.exit(f"{' '.join(words)} failed:\n{output.read_text()}{errors.read_text()}")
        seconds, answered, peak, processor = map(float, figures.read_text().split())
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(seconds, megabytes, output.read_text(), processor, answered)


def print_costs(columns: Mapping[str, Mapping[str, Cost]]) -> None:
    """A Markdown table of two columns, the second for a larger case, and the ratio of their times."""
    small, large = columns.values()
    print(f"| | {' | '.join(columns)} | Ratio |\n|---|---|---|---|")
    for label in small:
        costs = small[label], large[label]
        cells = (f"{cost.seconds_to_answer:.1f} s, {cost.megabytes:,.0f} MB" for cost in costs)
        ratio = costs[1].seconds_to_answer / costs[0].seconds_to_answer
        print(f"| {label} | {' | '.join(cells)} | {ratio:.1f}× |")


def noted(label: str, cost: Cost) -> Cost:
    """Show progress, on standard error."""
    figures = f"{cost.seconds:.1f} s, {cost.processor_seconds:.1f} processor s, {cost.megabytes:,.0f} MB"
    print(f"{label}: {figures}", file=sys.stderr, flush=True)
    return cost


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
