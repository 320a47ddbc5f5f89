"""y = x² − 0.5 for x in [−1, 1], with normal noise."""

import numpy as np


def generate(rows: int, noise: float, random: np.random.Generator) -> dict[str, np.ndarray]:
    x = random.uniform(-1, 1, rows)
    return {"x": x, "y": x**2 - 0.5 + random.normal(0, noise, rows)}
