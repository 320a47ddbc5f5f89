"""The little that the launcher asks of git."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

STAND_IN = ("-c", "user.name=tensorrail", "-c", "user.email=tensorrail@example.com")


def start_repository(root: Path, names: Collection[str], message: str) -> None:
    """Make `root` a repository whose one commit holds the files `names`."""
    _git(root, "init", "--initial-branch=main")
    # Forced, since a user's global ignore file may list *.csv or data/.
    _git(root, "add", "--force", "--", *names)
    try:
        _git(root, "var", "GIT_AUTHOR_IDENT")
        _git(root, "var", "GIT_COMMITTER_IDENT")
        identity: tuple[str, ...] = ()
    except ChildProcessError:
        identity = STAND_IN
    _git(root, *identity, "commit", "--no-verify", "--no-gpg-sign", "--message", message)


def uncommitted(root: Path) -> list[str]:
    """The tracked files that differ from the last commit."""
    status = _git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    return [entry[3:] for entry in status.split("\0") if entry]


def _git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True)
    if done.returncode:
        raise ChildProcessError(f"git: {' '.join(os.fsdecode(done.stderr).split())}")
    return os.fsdecode(done.stdout)
