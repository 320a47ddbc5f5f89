"""Find where a URL with a password or token has been recorded, as release 0.1.0 did."""

import mmap
import re
from collections.abc import Iterable
from pathlib import Path

from tensorrail.orchestration.dvc_internals import run_cache_folder
from tensorrail.orchestration.job import LOGS
from tensorrail.orchestration.server import HOME
from tensorrail.settings.urls import URL, holds_secret
from tensorrail.workspace.git import git

VERSIONED = ("params.yaml", "dvc.lock")


def recorded_secrets(root: Path) -> list[str]:
    """A line for each place, with what to do about it. No line holds the secret."""
    runs = run_cache_folder(root)
    history = git(root, "log", "--all", "--format=", "--patch", "--unified=0", "-G://", "--", *VERSIONED)
    places = {
        "params.yaml; write {NAME} in its place, and set NAME in the environment": [root / "params.yaml"],
        "dvc.lock, until the next `dvc repro` after that edit": [root / "dvc.lock"],
        f"DVC's run cache; delete {runs}, and `runs` in any remote that it was pushed to": runs.rglob("*"),
        f"the stages' logs; delete {LOGS}": (root / LOGS).glob("*"),
        f"Prefect's database; delete those runs in the UI, or {HOME}": (root / HOME).glob("prefect.db*"),
    }
    found = [place for place, files in places.items() if _any_holds_secret(files)]
    if holds_secret(history):
        found.append("git's history, which every clone has; have it revoked, and get a new one")
    return [f"A URL's password or token is in {place}." for place in found]


def _any_holds_secret(files: Iterable[Path]) -> bool:
    pattern = re.compile(URL.pattern.encode())
    for path in files:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if any(holds_secret(url.decode()) for url in set(pattern.findall(content))):
                    return True
    return False
