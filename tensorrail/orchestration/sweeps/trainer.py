"""The process that trains trials on a worker, with the stages' own code. TensorFlow loads once in it.

It runs in a folder that holds the sweep's code and data. Each line of its input is an experiment's
settings as JSON, and is answered by a line with the fields of a `TrainingResult`.
"""

import gc
import json
import math
import os
import sys
import threading
from queue import Empty, SimpleQueue
from typing import Any

from tensorrail import process
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.evaluation.metrics import HIGHER_IS_BETTER
from tensorrail.settings.experiment import Experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.workspace import paths

DIVERGED = 1000  # Times the error of the worst naive rule.
IDLE_SECONDS = 600  # A sweep that was killed can't tell its trainers to end.


def validate(experiment: Experiment) -> dict[str, float]:
    """What `dvc repro` would write under `validation` in metrics.json."""
    from tensorrail.models.learning import learn  # Slow, so the input is already watched while it loads.
    from tensorrail.tasks.scoring import judge

    dataset = Dataset.load(paths.NORMALIZED / experiment.dataset)
    windows = list_cases(dataset, experiment.window)
    model = learn(dataset, windows, experiment.model, experiment.train)
    outcome = judge(model, dataset, windows.validation)
    check_converged(outcome.scores, [outcome.measure(naive) for naive in outcome.rules.values()])
    return outcome.scores


def check_converged(scores: dict[str, float], naive: list[dict[str, float]]) -> None:
    """Adam's steps and the absolute loss are bounded, so a run can blow up and still have a finite loss."""
    metric, score = next(iter(scores.items()))
    limit = DIVERGED * max(rule[metric] for rule in naive)
    if not math.isfinite(score) or (metric not in HIGHER_IS_BETTER and score > limit > 0):
        raise UserError(f"it diverged, to a validation {metric} of {score:.2g}: lower train.learning_rate")


def _answer(request: str) -> dict[str, Any]:
    try:
        return {"scores": validate(Experiment.model_validate_json(request))}
    except UserError as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}", "accident": True}


def _listen(requests: SimpleQueue[str]) -> None:
    """The input ends when the worker does, even by `kill -9`, and then so does a training under way."""
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)


def main() -> None:
    process.claim()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever the stages print stays out of the answers.
    requests: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        while True:
            print(json.dumps(_answer(requests.get(timeout=IDLE_SECONDS))), file=answers, flush=True)
            gc.collect()  # A model's graphs and tensors are held in cycles.
    except Empty:
        os._exit(0)


if __name__ == "__main__":
    main()
