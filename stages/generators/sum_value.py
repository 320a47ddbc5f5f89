"""y = x1 + x2 in the unit square, with noise uniform in ±noise."""

import numpy as np


def generate(rows: int, noise: float, random: np.random.Generator) -> dict[str, np.ndarray]:
    x1, x2 = random.uniform(0, 1, (2, rows))
    return {"x1": x1, "x2": x2, "y": x1 + x2 + random.uniform(-noise, noise, rows)}
