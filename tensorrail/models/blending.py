"""The members' weights, by Caruana's ensemble selection."""

from collections.abc import Callable, Sequence

import numpy as np

ROUNDS = 20


def blend_weights(
    predictions: Sequence[np.ndarray],
    error: Callable[[np.ndarray], float],
    pull: float = 0.0,
    least: float = 0.0,
) -> list[float]:
    """Add the member that helps most, again and again, and keep the best blend on the way.

    `pull` times the squared distance from equal weights is added to the error. No member is
    kept for less than the weight `least`.
    """
    counts, total = np.zeros(len(predictions)), np.zeros_like(predictions[0])
    blends = []
    for size in range(1, ROUNDS + 1):
        errors = [error((total + predicted) / size) for predicted in predictions]
        distances = (((counts + np.eye(len(counts))) / size - 1 / len(counts)) ** 2).sum(axis=1)
        errors = (errors + pull * distances).tolist()
        best = int(np.argmin(errors))
        counts[best] += 1
        total += predictions[best]
        blends.append((errors[best], size, (counts / size).tolist()))
    return min(blend for blend in blends if not any(0 < weight < least for weight in blend[2]))[2]
