"""Record the workspace as a DVC experiment, without touching the user's branch, files or index.

`dvc exp save` would unstage the user's files, leave out new ones, and commit the outputs of stale
stages as if they were fresh. An experiment is only a commit under refs/exps, so git can make it directly.
"""

import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from dvc.repo.experiments.refs import ExpRefInfo

from tensorrail.errors import UserError
from tensorrail.orchestration.graph import open_repo
from tensorrail.orchestration.programs import ROOT

PREFIX = "scheduled-"
# An unattended machine may have no git identity.
AUTHOR = {"GIT_AUTHOR_NAME": "tensorrail", "GIT_AUTHOR_EMAIL": "tensorrail@localhost"}
COMMITTER = {"GIT_COMMITTER_NAME": "tensorrail", "GIT_COMMITTER_EMAIL": "tensorrail@localhost"}


def record_experiment(failed: bool = False) -> str | None:
    """Returns the new experiment's name, or None if dvc.lock is as in the last one, or in HEAD."""
    head = _git("rev-list", "--max-count=1", "--ignore-missing", "HEAD")
    if not head:
        raise UserError("an experiment is recorded on top of a commit, and there is none; run `git commit`")
    earlier = _git("for-each-ref", "--format=%(refname)", str(ExpRefInfo(head, f"{PREFIX}*"))).splitlines()
    tree = _working_tree()
    if not _git("diff-tree", "-r", "--name-only", max(earlier, default=head), tree, "--", "dvc.lock"):
        return None
    name = f"{PREFIX}{datetime.now(UTC):%Y%m%d-%H%M%S}{'-failed' if failed else ''}"
    commit = _git("commit-tree", "--no-gpg-sign", "-p", head, "-m", f"Record {name}", tree)
    # The empty old value makes git refuse to overwrite an experiment.
    _git("update-ref", str(ExpRefInfo(head, name)), commit, "")
    return name


def _working_tree() -> str:
    """A git tree of the tracked files as they are now, with the new files that belong to the pipeline."""
    with tempfile.TemporaryDirectory() as folder:
        index, users_index = Path(folder, "index"), ROOT / _git("rev-parse", "--git-path", "index")
        if users_index.exists():
            shutil.copy2(users_index, index)
        _git("add", "--update", index=index)
        new = _git(
            "--literal-pathspecs",
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
            "--",
            *_pipeline_paths(),
        )
        _git("update-index", "--add", "-z", "--stdin", index=index, feed=new)
        return _git("write-tree", index=index)


def _pipeline_paths() -> list[str]:
    """The code, and what the stages read and write. Other untracked files may be private, and stay out."""
    paths = {ROOT / "dvc.lock", ROOT / "pipelines", ROOT / "stages"}
    with open_repo() as repo:
        for stage in repo.index.stages:
            paths.add(Path(stage.path))
            paths.update(Path(entry.fs_path) for entry in (*stage.deps, *stage.outs) if entry.is_in_repo)
            paths.update(Path(out.fs_path).with_name(".gitignore") for out in stage.outs if out.is_in_repo)
    return [str(path) for path in paths]


def _git(*arguments: str, index: Path | None = None, feed: str = "") -> str:
    variables = os.environ | AUTHOR | COMMITTER | ({"GIT_INDEX_FILE": str(index)} if index else {})
    done = subprocess.run(
        ["git", *arguments], cwd=ROOT, env=variables, input=feed, capture_output=True, text=True
    )
    if done.returncode:
        raise UserError(f"git could not record the experiment: {' '.join(done.stderr.split())}")
    return done.stdout.removesuffix("\n")
