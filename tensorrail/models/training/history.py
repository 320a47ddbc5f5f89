"""What a run leaves besides its weights."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class History:
    """The learning curve. Neither loss includes the penalties.

    Attributes:
        steps: How many steps were done at each point.
        train_loss: The mean over the batches since the point before, with dropout on.
        validation_loss: At each point; empty when there were no validation cases.
        kept_step: The step whose weights the network was left with.
        snapshots: `get_weights()` at a few steps from 0 to `kept_step`, for small networks alone.
    """

    steps: list[int]
    train_loss: list[float]
    validation_loss: list[float]
    kept_step: int
    snapshots: dict[int, list[np.ndarray]]
