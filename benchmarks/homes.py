"""A workspace with models of one table of eight numbers and two categories, for timing predictions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.workspace import measure
from tensorrail.settings.editing import edit_yaml
from tensorrail.settings.params import read_params

TRAINING_ROWS = 2000
UNITS = [64, 64]
CATEGORIES = {"zone": ["north", "south", "east", "west"], "kind": ["flat", "house", "farm"]}
# The default for the table, and two plain networks.
MODELS: dict[str, dict[str, Any] | None] = {
    "default": None,
    "dense": {"kind": "dense", "units": UNITS},
    "linear": {"kind": "linear"},
}


def homes(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{at}": random.normal(10, 2, rows).round(3) for at in range(8)})
    return frame.assign(**{name: random.choice(values, rows) for name, values in CATEGORIES.items()})


def build(folder: Path, *names: str) -> Path:
    """A workspace in `folder` that has those of MODELS. One that is there already is brought up to date."""
    if not (workspace := folder / "workspace").exists():
        folder.mkdir(parents=True, exist_ok=True)
        frame, noise = homes(TRAINING_ROWS, 0), np.random.default_rng(1).normal(0, 2, TRAINING_ROWS)
        price = frame["x0"] * frame["x1"] + 10 * np.sin(frame["x2"]) + 20 * (frame["zone"] == "east") + noise
        frame.assign(price=price).to_csv(folder / "homes.csv", index=False)
        measure(folder, "tensorrail", "init", "--empty", workspace)
        measure(workspace, "tensorrail", "add", "default", folder / "homes.csv", "--target", "price")
        default = read_params(workspace / "params.yaml")["experiments"]["default"]
        with edit_yaml(workspace / "params.yaml") as params:
            for name, model in MODELS.items():
                if model:
                    train = {"steps": 500, "learning_rate": 0.01}
                    params["experiments"][name] = default | {"model": model, "train": train}
    measure(workspace, "dvc", "repro", *(f"train@{name}" for name in names))
    return workspace
