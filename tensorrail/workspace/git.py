"""Running git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tensorrail.errors import UserError

# For a machine on which git knows nobody.
STAND_IN = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "tensorrail"), ("EMAIL", "tensorrail@localhost"))
}


def git(folder: Path, *arguments: str, variables: Mapping[str, str] = {}, feed: str = "") -> str:
    """What git prints in `folder`, without the last line end. `feed` is its standard input."""
    done = subprocess.run(
        ["git", *arguments],
        cwd=folder,
        env={**os.environ, **variables},
        input=os.fsencode(feed),
        capture_output=True,
    )
    if done.returncode:
        raise UserError(f"git: {' '.join(os.fsdecode(done.stderr or done.stdout).split())}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def git_agrees(folder: Path, *arguments: str) -> bool:
    """For the commands that answer by their exit status."""
    try:
        git(folder, *arguments)
    except UserError:
        return False
    return True
