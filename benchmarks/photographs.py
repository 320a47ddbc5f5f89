"""Our defaults beside a linear fit on frozen ResNet-18 and DINOv2-small, on folders of photographs.

    python -m benchmarks.photographs PEER_PYTHON FOLDER...

Each FOLDER has train/ and test/, with a folder for each class. PEER_PYTHON has `torch` and `transformers`.
Our time is for `add` and the whole build. A peer's is for reading the images, its features and its fit.
"""

import argparse
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.workspace import measure
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Part
from tensorrail.settings.dataset import ImageSource

PEERS = {"resnet18": 224, "dinov2_small": 168}  # The side at which each sees an image.


def ours(folder: Path, scratch: Path) -> tuple[float, float]:
    """The share of test images that are wrong, and the seconds."""
    measure(scratch, "tensorrail", "init", "--empty", work := scratch / "work")
    commands = (["tensorrail", "add", "photos", folder / "train"], ["dvc", "repro"])
    seconds = sum(measure(work, *command).seconds for command in commands)
    printed = measure(work, "tensorrail", "predict", "photos", folder / "test").output
    answers = pd.read_csv(io.StringIO(printed), dtype=str, keep_default_na=False)
    return float((answers.file.str.split("/").str[0] != answers.prediction).mean()), seconds


def peer(name: str, python: Path, folder: Path, scratch: Path) -> tuple[float, float]:
    start = time.perf_counter()
    dataset = load_source(ImageSource(kind="images", path=str(folder), size=PEERS[name]))
    np.save(scratch / "pixels.npy", dataset.values)
    script = Path(__file__).with_name("photographs_peers.py")
    measure(scratch, python, "-P", script, name, "pixels.npy", "features.npy")
    features, train, test = (
        np.load(scratch / "features.npy"),
        dataset.parts == Part.TRAIN,
        dataset.parts == Part.TEST,
    )
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    model.fit(features[train], dataset.targets[train])
    return 1 - model.score(features[test], dataset.targets[test]), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    print("| Set | Model | Error | Seconds |\n|---|---|---|---|")
    for folder in map(Path.resolve, arguments.folders):
        with tempfile.TemporaryDirectory() as scratch:
            results = {"tensorrail": ours(folder, Path(scratch))}
            for name in PEERS:
                results[name] = peer(name, arguments.python.absolute(), folder, Path(scratch))
        for name, (error, seconds) in results.items():
            print(f"| {folder.name} | {name} | {error:.3f} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
