"""Our defaults beside AutoGluon's, on a folder of tables.

    python -m benchmarks.tables PEER_PYTHON FOLDER [NAME...]

FOLDER has a folder for each set, with train.csv and test.csv (gzipped or not), and a manifest.json such as
{"NAME": {"kind": "table", "target": "price", "task": "regression"}}. PEER_PYTHON has `autogluon.tabular` with
LightGBM, CatBoost, XGBoost, PyTorch and fastai.

The error is the RMSE, or the log loss. Our time is for `add` and `dvc repro`, with all their start-up.
AutoGluon's is for its fit alone, on one thread.
"""

import argparse
import io
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.workspace import measure


class Result(NamedTuple):
    error: float
    peer_error: float
    processor_seconds: float
    peer_seconds: float
    seconds: float


def error(actual: pd.Series, answers: pd.DataFrame) -> float:
    if "probability_" + actual.iloc[0] not in answers:
        return float(np.sqrt(((actual.astype(float) - answers.prediction) ** 2).mean()))
    chances = np.array([answers.at[row, f"probability_{label}"] for row, label in actual.items()], float)
    return float(-np.log(np.clip(chances, 1e-7, 1)).mean())


def compare(python: Path, folder: Path, target: str, task: str, scratch: Path) -> Result:
    train, test = (next(folder.glob(f"{part}.csv*")) for part in ("train", "test"))
    rows = pd.read_csv(test, dtype=str, keep_default_na=False)
    rows.drop(columns=target).to_csv(question := scratch / "question.csv", index=False)
    measure(scratch, "tensorrail", "init", "--empty", work := scratch / "work")
    commands = ["tensorrail", "add", "table", train, "--target", target, "--task", task], ["dvc", "repro"]
    costs = [measure(work, *command) for command in commands]
    ours = pd.read_csv(io.StringIO(measure(work, "tensorrail", "predict", "table", question).output))
    script, answers = Path(__file__).with_name("tables_autogluon.py"), scratch / "answers.csv"
    peer = measure(
        scratch, "env", "OMP_NUM_THREADS=1", python, "-P", script, train, question, answers, target, task
    )
    theirs = pd.read_csv(answers)
    spellings = {f"probability_{label}".lower(): f"probability_{label}" for label in rows[target].unique()}
    return Result(
        error(rows[target], ours),
        error(rows[target], theirs.rename(columns=lambda name: spellings.get(name.lower(), name))),
        sum(cost.processor_seconds for cost in costs),
        float(peer.output.split()[-1]),
        sum(cost.seconds for cost in costs),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    sets = json.loads((arguments.folder / "manifest.json").read_text())
    print("| Set | Error | ÷ AutoGluon's | CPU time | AutoGluon's | Wall time |\n|---|---|---|---|---|---|")
    results = []
    for name in arguments.names or [name for name, about in sets.items() if about["kind"] == "table"]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, about = arguments.folder.resolve() / name, sets[name]
            results.append(
                compare(arguments.python.absolute(), folder, about["target"], about["task"], Path(scratch))
            )
        ours, theirs, *times = results[-1]
        print(
            f"| `{name}` | {ours:.5g} | {ours / theirs:.3f} |",
            *(f"{each:.0f} s |" for each in times),
            flush=True,
        )
    ratio = np.exp(np.mean([np.log(each.error / each.peer_error) for each in results]))
    print(f"| All | | {ratio:.3f} |", *(f"{each:.0f} s |" for each in np.sum(results, axis=0)[2:]))


if __name__ == "__main__":
    main()
