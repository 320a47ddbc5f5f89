"""M4 Hourly through `dvc repro`, beside NeuralForecast's NHITS.

    python -m benchmarks.m4 TRAIN.csv TEST.csv [--peer-python PATH]

The files are those of Mcompetitions/M4-methods, with one series in each row. Only the training file enters
the workspace: the settings were chosen on its last 96 hours. The test file scores `forecast.csv`.
Both contenders are timed from a cold start, imports included.
"""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.workspace import fresh_copy, measure
from tensorrail.evaluation.metrics import METRICS, Truth

SEASON, HORIZON = 24, 48
NAIVE2_SMAPE, NAIVE2_MASE = 18.383, 2.395  # Published. OWA is measured against them.
SOURCE = {"kind": "series", "path": "data/raw/m4.csv", "time": "ds", "target": "y", "group": "unique_id"}
DATASET = {
    "source": SOURCE,
    "split": {"validation": HORIZON, "test": HORIZON},
    "normalize": {"method": "log"},
}
# No pretrained member: Chronos-2 was trained on M4.
MEMBERS = {
    "global": {"kind": "global", "width": 384, "head_width": 64, "dropout": 0.05},
    "dense": {"kind": "dense", "units": [256, 256, 256]},
}
EXPERIMENT = {
    "dataset": "m4",
    "window": {"length": 384, "horizon": HORIZON, "season": SEASON, "padded": True},
    "model": {"kind": "blend", "members": MEMBERS},
    "train": {"learning_rate": 2e-3, "schedule": "cosine", "batch_size": 128, "steps": 6000, "refit": True},
    "evaluate": {},
}


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--peer-python", help="an interpreter that has neuralforecast; without it, no NHITS")
    arguments = parser.parse_args()
    train, test = (pd.read_csv(path, index_col=0) for path in (arguments.train, arguments.test))
    histories = {name: row.dropna().to_numpy() for name, row in train.iterrows()}
    scale = np.array([np.abs(values[SEASON:] - values[:-SEASON]).mean() for values in histories.values()])

    def show(label: str, forecasts: np.ndarray, seconds: str) -> None:
        smape, mase = (
            METRICS["smape"].score(Truth(test.to_numpy()), forecasts),
            METRICS["mase"].score(Truth(test.to_numpy(), scale), forecasts),
        )
        owa = (smape / NAIVE2_SMAPE + mase / NAIVE2_MASE) / 2
        print(f"| {label} | {smape:.3f} | {mase:.3f} | {owa:.3f} | {seconds} |", flush=True)

    def read(path: Path) -> np.ndarray:
        frame = pd.read_csv(path)
        by_series = frame.get("median", frame.forecast).groupby(frame.unique_id)
        return np.stack(by_series.apply(np.array)[train.index].tolist())

    print("| | sMAPE | MASE | OWA | Time |\n|---|---|---|---|---|")
    show(
        "Seasonal naive",
        np.array([np.resize(values[-SEASON:], HORIZON) for values in histories.values()]),
        "",
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = fresh_copy(Path(scratch), {"datasets": {"m4": DATASET}, "experiments": {"m4": EXPERIMENT}})
        series = (
            pd.DataFrame({"unique_id": name, "ds": range(len(y)), "y": y}) for name, y in histories.items()
        )
        pd.concat(series).to_csv(folder / SOURCE["path"], index=False)
        seconds = measure(folder, "dvc", "repro").seconds
        show("tensorrail", read(folder / "reports/m4/forecast.csv"), f"{seconds:.0f} s")
        if arguments.peer_python:
            peer = measure(
                folder, arguments.peer_python, "benchmarks/m4_nhits.py", SOURCE["path"], "nhits.csv"
            )
            show("NHITS", read(folder / "nhits.csv"), f"{peer.seconds:.0f} s")


if __name__ == "__main__":
    main()
