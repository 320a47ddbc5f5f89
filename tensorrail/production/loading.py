"""Load an experiment's model, and say if it is not the one that the user may expect."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tensorrail.production.fetching import fetch_latest_model, fetch_model_in_use, latest_model
from tensorrail.production.history import read_history
from tensorrail.production.in_use import latest_version, load_with_version
from tensorrail.production.store import version_of
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor


def load(name: str, rev: str | None = None, latest: bool = False) -> "Predictor":
    """The model in use, now or at `rev`. Where there is none, or with `latest`, the latest build."""
    if rev is not None:
        return _load_at(name, rev, latest)
    if not latest and (history := read_history(name)).in_use:
        version, predictor = load_with_version(name)
        if (newer := latest_version(name)) and history.fate(newer) == "waiting":
            _note(f"{name}: using model {version}. A newer build waits for `tensorrail promote`.")
        return predictor
    folder = latest_model(name)
    with _noting_if_stale(name):
        return _load(folder)


def _load_at(name: str, rev: str, latest: bool) -> "Predictor":
    with tempfile.TemporaryDirectory() as scratch:
        if latest or not (folder := fetch_model_in_use(name, rev, Path(scratch))):
            return _load(fetch_latest_model(name, rev, Path(scratch)))
        version = version_of(folder)
        _note(f"{name}: using {version}, the model in use at {rev}, which may not be its latest build.")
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
