"""y = 0.1x + 0.3 for x in [0, 1), with normal noise."""

import numpy as np


def generate(rows: int, noise: float, random: np.random.Generator) -> dict[str, np.ndarray]:
    x = random.uniform(0, 1, rows)
    return {"x": x, "y": 0.1 * x + 0.3 + random.normal(0, noise, rows)}
