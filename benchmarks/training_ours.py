"""Our timings, for benchmarks/training.py: `python -m benchmarks.training_ours CASE MODE [STEPS]`.

The mode is `speed`, or `bare` or `everything` for one run of that many steps.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from benchmarks.training_cases import CASES, ROUNDS, Case
from tensorrail import process
from tensorrail.settings.model import AnyMember
from tensorrail.settings.train import Train

# A whole `fit` has a start and an end, so its rounds are longer than the peers'.
LONGER = 8
VALIDATION_CASES = 5000


def seconds_to_fit(case: Case, steps: int, everything: bool = False) -> float:
    from tensorrail.models.backend import tf
    from tensorrail.models.networks.build import build_network
    from tensorrail.models.networks.cases import Cases
    from tensorrail.models.training.fit import fit

    inputs, targets = map(tf.constant, case.data())
    train = Cases(
        len(inputs), lambda indices: (tf.gather(inputs, indices), tf.gather(targets, indices), None)
    )
    validation = Cases(VALIDATION_CASES, lambda indices: train.batch(indices % train.count))
    model: Any = TypeAdapter(AnyMember).validate_python(case.model)
    network = build_network(model, case.input_shape, case.classes or 1, case.every_step, seed=1)
    settings = Train(steps=steps, **case.train)
    loss = "softmax_cross_entropy" if case.classes else "squared"
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        if everything:
            fit(
                network, train, validation, settings, loss, Path(folder, "saved"), Path(folder, "logs"), "run"
            )
        else:
            fit(network, train, None, settings, loss, None, None, None)
        return time.perf_counter() - start


def speed(case: Case) -> tuple[float, float]:
    """The seconds that a step takes, and that the first run takes besides."""
    steps = LONGER * case.steps
    first, *later = (seconds_to_fit(case, steps) for _ in range(1 + ROUNDS))
    return min(later) / steps, first - min(later)


if __name__ == "__main__":
    process.claim()
    name, mode, *length = sys.argv[1:]
    if mode == "speed":
        print(*speed(CASES[name]))
    else:
        print(seconds_to_fit(CASES[name], int(length[0]), everything=mode == "everything"))
