"""TensorBoard's events.

They are written as records, because `tf.summary` can't take back the steps that a killed run did after its
last checkpoint, and the curves would show those twice.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from tensorrail.models.backend import tf

_PREFIX = "events.out.tfevents."
HISTOGRAM_BINS, HISTOGRAM_VALUES = 30, 2**16


class Board:
    def __init__(self, writer: tf.io.TFRecordWriter) -> None:
        self._writer = writer

    def graph(self, graph: tf.Graph) -> None:
        self.event(graph_def=graph.as_graph_def().SerializeToString())

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        self.event(
            step=step,
            summary={"value": [{"tag": tag, "simple_value": value} for tag, value in values.items()]},
        )

    def histograms(self, step: int, arrays: Mapping[str, np.ndarray]) -> None:
        self.event(
            step=step,
            summary={"value": [{"tag": tag, "histo": _histogram(array)} for tag, array in arrays.items()]},
        )

    def event(self, **fields: Any) -> None:
        self._writer.write(tf.compat.v1.Event(wall_time=time.time(), **fields).SerializeToString())
        self._writer.flush()


@contextmanager
def open_board(folder: Path | None, resumed_step: int) -> Iterator[Board | None]:
    """Start an event file in place of the folder's old ones, with what they held up to `resumed_step`."""
    if folder is None:
        yield None
        return
    folder.mkdir(parents=True, exist_ok=True)
    old = sorted(folder.glob(f"{_PREFIX}*"))
    with tf.io.TFRecordWriter(str(folder / f"{_PREFIX}{time.time():.6f}")) as writer:
        board = Board(writer)
        board.event(file_version="brain.Event:2")
        if old and resumed_step:
            # A later file is a copy that was cut short, and a kill may have cut the last record too.
            with suppress(tf.errors.DataLossError):
                for event in tf.compat.v1.train.summary_iterator(str(old[0])):
                    if event.step <= resumed_step and not event.file_version:
                        writer.write(event.SerializeToString())
            writer.flush()
        for path in reversed(old):
            path.unlink()
        yield board


def _histogram(array: np.ndarray) -> dict[str, Any]:
    """A large array is sampled, at an odd stride so as not to follow its columns."""
    values = np.nan_to_num(array.ravel()[:: array.size // HISTOGRAM_VALUES | 1]).astype(np.float64)
    # NumPy's own margin for equal values is lost in rounding when a run diverges.
    low, high = values.min(), values.max()
    margin = 1e-6 * max(abs(low), abs(high), 1e-6)
    counts, edges = np.histogram(values, HISTOGRAM_BINS, (low - margin, high + margin))
    return {
        "min": edges[0],
        "max": edges[-1],
        "num": len(values),
        "sum": values.sum(),
        "sum_squares": np.square(values).sum(),
        "bucket_limit": edges[1:],
        "bucket": counts,
    }
