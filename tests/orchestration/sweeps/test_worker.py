from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tensorrail.orchestration.sweeps.worker import Trainers

TRAINER = b"""
import json, os, sys
for line in sys.stdin:
    if line == "crash\\n":
        sys.exit("out of luck")
    print(json.dumps({"process": os.getpid(), "gpu": os.environ.get("CUDA_VISIBLE_DEVICES")}), flush=True)
"""
FILES = {"tensorrail/__init__.py": b"", "tensorrail/orchestration/sweeps/trainer.py": TRAINER}


def test_a_trainer_is_kept_until_it_dies(tmp_path):
    trainers, worker = Trainers(FILES, {}, 1), SimpleNamespace(local_directory=tmp_path)
    trainers.setup(worker)
    first = trainers.train("one")
    assert trainers.train("two") == first
    with pytest.raises(RuntimeError, match="status 1: out of luck"):
        trainers.train("crash")
    assert trainers.train("three") != first
    trainers.teardown(worker)
    assert not list(tmp_path.iterdir())


def test_a_worker_with_other_libraries_trains_nothing(tmp_path):
    trainers = Trainers(FILES, {"keras": "1.0"}, 1)
    trainers.setup(SimpleNamespace(local_directory=tmp_path))
    with pytest.raises(RuntimeError, match=r"a worker has keras .*; install 1.0"):
        trainers.train("one")


def test_trainers_take_the_gpus_in_turn(tmp_path):
    trainers, worker = Trainers(FILES, {}, 1, ["3", "5"]), SimpleNamespace(local_directory=tmp_path)
    trainers.setup(worker)
    threads = [ThreadPoolExecutor(1) for _ in range(3)]
    assert [thread.submit(trainers.train, "one").result()["gpu"] for thread in threads] == ["3", "5", "3"]
    trainers.teardown(worker)
