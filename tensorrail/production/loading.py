"""Load an experiment's model, and say if it is not the one that the user may expect."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from tensorrail.production.fetching import history_at, model_folder, promoted_folder
from tensorrail.production.history import read_history
from tensorrail.production.in_use import latest_version, load_with_version
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor


def load(name: str, rev: str | None = None, latest: bool = False) -> "Predictor":
    """The model in use, now or at `rev`. Where there is none, or with `latest`, the latest build."""
    if not latest and rev is None and (history := read_history(name)).in_use:
        version, predictor = load_with_version(name)
        if (newer := latest_version(name)) and history.fate(newer) == "waiting":
            _note(f"{name}: using model {version}. A newer build waits for `tensorrail promote`.")
        return predictor
    if not latest and rev is not None and (in_use := history_at(name, rev).in_use):
        with promoted_folder(name, in_use, rev) as folder:
            _note(f"{name}: using {in_use}, the model in use at {rev}, which may not be its latest build.")
            return _load(folder)
    with model_folder(name, rev) as folder, _noting_if_stale(name) if rev is None else nullcontext():
        return _load(folder)


def _load(folder: Path) -> "Predictor":
    # TensorFlow is slow to import: the name is checked first.
    from tensorrail.models.predictor import Predictor

    return Predictor.load(folder)


def _note(line: str) -> None:
    print(line, file=sys.stderr)


@contextmanager
def _noting_if_stale(name: str) -> Iterator[None]:
    """DVC is asked in another process, as that takes about as long as importing TensorFlow does."""
    command = [sys.executable, "-m", __name__, name]
    with subprocess.Popen(command, cwd=root(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as check:
        yield
        if check.communicate()[0]:
            _note(
                f"{name} is stale: this model was built from other settings, data or code than the "
                "workspace has now. `dvc repro` rebuilds it."
            )


if __name__ == "__main__":
    from tensorrail.orchestration.dvc_internals import stale_stage_names

    print(*stale_stage_names(root(), [f"train@{sys.argv[1]}"]), end="")
