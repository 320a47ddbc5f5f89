"""Arrays that may be too large to keep in memory."""

import tempfile
from collections.abc import Iterable

import numpy as np


def spilled(rows: Iterable[np.ndarray]) -> np.ndarray:
    """One or more arrays of one shape, stacked in a nameless temporary file that is read as needed."""
    with tempfile.TemporaryFile() as file:
        for row in rows:
            file.write(row.tobytes())
        file.flush()
        return np.asarray(np.memmap(file, row.dtype, "r")).reshape(-1, *row.shape)
