"""Record the workspace as a DVC experiment, without touching the user's branch, files or index.

`dvc exp save` would unstage the user's files, leave out new ones, and commit the outputs of stale
stages as if they were fresh. An experiment is only a commit under refs/exps, so git can make it directly.
"""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import experiment_ref, open_pipeline
from tensorrail.workspace import paths
from tensorrail.workspace.git import STAND_IN, git
from tensorrail.workspace.root import root

PREFIX = "scheduled-"
RESULTS = ("dvc.lock", "*.dvc", str(paths.PRODUCTION))


def record_experiment(failed: bool = False) -> str | None:
    """Returns the new experiment's name, or None if nothing in `RESULTS` differs from the last, or HEAD."""
    here = root()
    head = git(here, "rev-list", "--max-count=1", "--ignore-missing", "HEAD")
    if not head:
        raise UserError("an experiment is recorded on top of a commit, and there is none; run `git commit`")
    refs = git(here, "for-each-ref", "--format=%(refname)", experiment_ref(head, f"{PREFIX}*")).splitlines()
    tree = _working_tree(here)
    if not git(here, "diff-tree", "-r", "--name-only", max(refs, default=head), tree, "--", *RESULTS):
        return None
    name = f"{PREFIX}{datetime.now(UTC):%Y%m%d-%H%M%S}{'-failed' if failed else ''}"
    message = f"Record {name}"
    commit = git(here, "commit-tree", "--no-gpg-sign", "-p", head, "-m", message, tree, variables=STAND_IN)
    # The empty old value makes git refuse to overwrite an experiment.
    git(here, "update-ref", experiment_ref(head, name), commit, "", variables=STAND_IN)
    return name


def _working_tree(here: Path) -> str:
    """HEAD, with the workspace's tracked files as they are now and the new ones of its pipeline.

    In a larger repository, the work under way outside the workspace stays out.
    """
    tracked = git(here, "ls-files", "-z", "--cached")
    dropped = git(
        here, "diff-index", "-z", "--cached", "--relative", "--name-only", "--diff-filter=D", "HEAD"
    )
    listing = "--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard"
    names = tracked + git(here, *listing, "--", *_pipeline_paths(here))
    with tempfile.TemporaryDirectory() as folder:
        index, users_index = Path(folder, "index"), here / git(here, "rev-parse", "--git-path", "index")
        if users_index.exists():  # Its record of sizes and times spares git reading every file.
            shutil.copy2(users_index, index)
        private = {"GIT_INDEX_FILE": str(index)}
        git(here, "read-tree", "--reset", "HEAD", variables=private)
        git(here, "update-index", "--force-remove", "-z", "--stdin", variables=private, feed=dropped)
        update = "update-index", "--add", "--remove", "--replace", "-z", "--stdin"
        git(here, *update, variables=private, feed=names)
        return git(here, "write-tree", variables=private)


def _pipeline_paths(here: Path) -> list[str]:
    """The code, and what the stages read and write. Other untracked files may be private, and stay out."""
    found = {here / "dvc.lock", here / "pipelines", here / "stages", here / paths.PRODUCTION}
    with open_pipeline(here) as pipeline:
        for files in map(pipeline.files, pipeline.names()):
            found.update([files.definition, *files.inputs, *files.outputs])
            found.update(output.with_name(".gitignore") for output in files.outputs)
    return [str(path) for path in found]
