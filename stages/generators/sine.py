"""sin(t) every 0.01, with normal noise."""

import numpy as np


def generate(rows: int, noise: float, random: np.random.Generator) -> dict[str, np.ndarray]:
    t = np.arange(rows) / 100
    return {"t": t, "sine": np.sin(t) + random.normal(0, noise, rows)}
