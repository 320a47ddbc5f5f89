"""Whether x1 + x2 < 1 in the unit square, with normal noise on the sum."""

import numpy as np


def generate(rows: int, noise: float, random: np.random.Generator) -> dict[str, np.ndarray]:
    x1, x2 = random.uniform(0, 1, (2, rows))
    return {"x1": x1, "x2": x2, "below_one": (x1 + x2 + random.normal(0, noise, rows) < 1).astype(int)}
