"""The series on which our Chronos-2 meets the makers' package. Both sides import this, with NumPy alone."""

import numpy as np

HORIZON = 24


def made_up(count: int, columns: int, lengths: tuple[int, int]) -> list[np.ndarray]:
    """Each is [columns, steps + HORIZON]: a seasonal target with a gap, then columns known in advance."""
    random, series = np.random.default_rng(0), []
    for length in random.integers(*lengths, count, endpoint=True):
        steps = np.arange(length + HORIZON)
        values = random.normal(size=(columns, len(steps)))
        values[0] += 50 + 0.02 * steps + 8 * np.sin(steps * np.pi / 6) + 3 * values[1:].sum(axis=0)
        values[0, 20:40] = values[0, -HORIZON:] = np.nan
        series.append(values)
    return series


def padded(series: list[np.ndarray]) -> np.ndarray:
    """[series, columns, steps], lined up at their ends."""
    longest = max(each.shape[1] for each in series)
    return np.stack(
        [np.pad(each, [(0, 0), (longest - each.shape[1], 0)], constant_values=np.nan) for each in series]
    )


TIMED = {"366 monthly series": (366, 1, (67, 309)), "45 series with 3 known columns": (45, 4, (130, 130))}
CHECKED = {"alone": (3, 1, (50, 200)), "known": (2, 3, (70, 150))}
