"""Load an experiment's model, and say if it no longer matches the workspace."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from tensorrail.production.fetching import model_folder
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor


def load(name: str, rev: str | None = None) -> "Predictor":
    with model_folder(name, rev) as folder, _noting_if_stale(name) if rev is None else nullcontext():
        from tensorrail.models.predictor import (
            Predictor,  # TensorFlow is slow to import: the name is checked first.
        )

        return Predictor.load(folder)


@contextmanager
def _noting_if_stale(name: str) -> Iterator[None]:
    """DVC is asked in another process, as that takes about as long as importing TensorFlow does."""
    command = [sys.executable, "-m", __name__, name]
    with subprocess.Popen(command, cwd=root(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as check:
        yield
        if check.communicate()[0]:
            print(
                f"{name} is stale: this model was built from other settings, data or code than the "
                "workspace has now. `dvc repro` rebuilds it.",
                file=sys.stderr,
            )


if __name__ == "__main__":
    from tensorrail.orchestration.dvc_internals import stale_stage_names

    print(*stale_stage_names(root(), [f"train@{sys.argv[1]}"]), end="")
