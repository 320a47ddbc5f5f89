from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import tensorrail
from tensorrail.orchestration.sweeps.worker import Trainers

TRAINER = b"""
import json, os, sys
for line in sys.stdin:
    if line == "crash\\n":
        sys.exit("out of luck")
    from tensorrail.models.backend import LOADERS
    gpu = os.environ.get("CUDA_VISIBLE_DEVICES")
    print(json.dumps({"process": os.getpid(), "gpu": gpu, "loader": LOADERS[0]}), flush=True)
"""
BACKEND = "import os; GPU = {gpu}; LOADERS = [*globals().get('LOADERS', []), os.getpid()]"
LIBRARY = Path(tensorrail.__file__).parent


def files(gpu=False):
    """The real fork server, with stand-ins for the trainer and for what it loads."""
    empty = ["__init__", "models/__init__", "settings/experiment", "data/storage/dataset"]
    empty += [f"{name}/__init__" for name in ("orchestration", "settings", "data", "data/storage")]
    modules = {
        name: (LIBRARY / f"{name}.py").read_bytes() for name in ("process", "orchestration/fork_server")
    }
    modules |= {"orchestration/sweeps/trainer": TRAINER, "models/backend": BACKEND.format(gpu=gpu).encode()}
    return {"pandas.py": b""} | {
        f"tensorrail/{name}.py": content for name, content in (dict.fromkeys(empty, b"") | modules).items()
    }


def test_a_trainer_is_kept_until_it_dies(tmp_path):
    trainers, worker = Trainers(files(), {}, 1), SimpleNamespace(local_directory=tmp_path)
    trainers.setup(worker)
    first = trainers.train("one")
    assert trainers.train("two") == first
    with pytest.raises(RuntimeError, match="status 1: out of luck"):
        trainers.train("crash")
    assert trainers.train("three") != first
    trainers.teardown(worker)
    assert not list(tmp_path.iterdir())


def test_a_worker_with_other_libraries_trains_nothing(tmp_path):
    trainers = Trainers(files(), {"keras": "1.0"}, 1)
    trainers.setup(SimpleNamespace(local_directory=tmp_path))
    with pytest.raises(RuntimeError, match=r"a worker has keras .*; install 1.0"):
        trainers.train("one")


def test_trainers_take_the_gpus_in_turn(tmp_path):
    trainers, worker = Trainers(files(gpu=True), {}, 1, ["3", "5"]), SimpleNamespace(local_directory=tmp_path)
    trainers.setup(worker)
    threads = [ThreadPoolExecutor(1) for _ in range(3)]
    answers = [thread.submit(trainers.train, "one").result() for thread in threads]
    assert [answer["gpu"] for answer in answers] == ["3", "5", "3"]
    assert all(answer["loader"] == answer["process"] for answer in answers)  # CUDA does not survive a fork.
    trainers.teardown(worker)


def test_trainers_share_one_import_and_outlast_the_loss_of_their_server(tmp_path):
    trainers, worker = Trainers(files(), {}, 1), SimpleNamespace(local_directory=tmp_path)
    trainers.setup(worker)
    first, second = trainers.train("one"), ThreadPoolExecutor(1).submit(trainers.train, "one").result()
    assert first["process"] != second["process"]
    assert first["loader"] == second["loader"]
    (server := psutil.Process(first["loader"])).kill()
    server.wait()
    assert trainers.train("two") == first
    with pytest.raises(RuntimeError, match="the process that starts trainers has ended"):
        trainers.train("crash")
    assert trainers.train("three")["loader"] != server.pid
    trainers.teardown(worker)
