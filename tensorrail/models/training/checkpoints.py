"""Saving a run as it goes, so that a killed one carries on to the same bytes."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

import numpy as np

from tensorrail.files import whole_file
from tensorrail.models.backend import tf
from tensorrail.models.training.state import TrainingState

SHORTEST_GAP = 2.0  # Seconds.
TIME_SHARE = 0.02


class Pace:
    """Saves often, but for no more than a small share of the time."""

    def __init__(self) -> None:
        self._due = time.monotonic() + SHORTEST_GAP

    def when_due(self, save: Callable[[], None]) -> bool:
        if (start := time.monotonic()) < self._due:
            return False
        save()
        end = time.monotonic()
        self._due = end + max(SHORTEST_GAP, (end - start) / TIME_SHARE)
        return True


class Checkpoints:
    """Keeps the latest checkpoint in a folder. Without a folder it keeps none."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / "checkpoint.npz"
        self._pace = Pace()

    def resume(self, fresh: TrainingState) -> TrainingState:
        """The saved run, or `fresh` where there is none or it is damaged."""
        if self._path is None or not is_zipfile(self._path):
            return fresh
        with suppress(BadZipFile), np.load(self._path) as saved:
            state = tf.nest.pack_sequence_as(fresh.state, [tf.constant(vector) for vector in saved["state"]])
            vectors = dict(zip(saved["vector_steps"].tolist(), saved["vectors"], strict=True))
            count = len(fresh.buffers)
            arrays = [saved[f"arr_{at}"] for at in range(2 * count)]
            buffers, numbers = tuple(map(tf.constant, arrays[:count])), json.loads(saved["numbers"].item())
            return TrainingState(state, buffers, kept_buffers=arrays[count:], vectors=vectors, **numbers)
        return fresh

    def save_if_due(self, run: TrainingState) -> None:
        if path := self._path:
            self._pace.when_due(lambda: _save(run, path))


def _save(run: TrainingState, path: Path) -> None:
    """The old checkpoint is replaced only once the new one is wholly on the disk."""
    arrays = ("state", "buffers", "kept_buffers", "vectors")
    with whole_file(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            *run.buffers,
            *run.kept_buffers,
            state=np.stack(tf.nest.flatten(run.state)),
            vector_steps=list(run.vectors),
            vectors=list(run.vectors.values()),
            numbers=json.dumps({name: value for name, value in vars(run).items() if name not in arrays}),
        )
