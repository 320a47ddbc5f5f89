"""A scratch copy of this workspace, and the cost of a command in it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipelines.editing import edit_yaml
from pipelines.workspace import ROOT, environment


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # The peak of the largest process.
    output: str


def fresh_copy(folder: Path, params: dict[str, Any] | None = None) -> Path:
    """What a clone would hold, with uncommitted work: no outputs, no cache and no Prefect database.

    With `params`, it has those datasets and experiments alone.
    """
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file() and not (params and name.startswith(("dvc.lock", "reports/"))):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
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
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(words, cwd=folder, env=variables, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{' '.join(words)} failed:\n{output.read()}{errors.read()}")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read())
