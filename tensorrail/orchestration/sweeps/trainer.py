"""The process that trains trials on a worker, with the stages' own code.

It runs in a folder that holds the sweep's code and data. Each line of its input is an experiment's
settings as JSON, and is answered by a line with the fields of a `TrainingResult`.
"""

import gc
import json
import os
import sys
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from tensorrail import process
from tensorrail.custom.files import used_files
from tensorrail.errors import UserError
from tensorrail.orchestration.fork_server import IDLE_SECONDS
from tensorrail.settings.experiment import Experiment
from tensorrail.workspace import paths


def _answer(request: str) -> dict[str, Any]:
    try:
        from tensorrail.models.trial import validation_scores

        experiment, files = (
            Experiment.model_validate_json(request),
            used_files(Path.cwd(), json.loads(request)),
        )
        return {"scores": validation_scores(paths.NORMALIZED / experiment.dataset, experiment, files)}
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
