"""Whole runs in processes of their own: killed, resumed, and on different numbers of cores."""

import os
import signal
import subprocess
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

# Trains the named models and prints a hash of each result. It kills itself during save KILL_AT_SAVE.
SCRIPT = """
import hashlib, itertools, os, signal, sys
from pathlib import Path
import numpy as np
from tensorrail import process
process.claim()

if os.environ["TENSORRAIL_THREADS"] == "1" and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

from tensorrail.models.backend import tf
from tensorrail.models.networks.build import build_network
from tensorrail.models.networks.cases import Cases
from tensorrail.settings.networks import Convolutional
from tensorrail.settings.networks import Dense
from tensorrail.settings.networks import Lstm
from tensorrail.settings.train import Train
from tensorrail.models.training import checkpoints
from tensorrail.models.training.fit import fit

MODELS = {
    "small": (Lstm(kind="lstm", units=[6], state_dropout=0.2), (5, 3), 20),
    "lstm": (Lstm(kind="lstm", input_units=64, dropout=0.5, units=[128]), (10, 8), 100),
    "dense": (Dense(kind="dense", units=[256, 256]), (300,), 512),
    "lenet": (Convolutional(kind="convolutional", kernel_size=5, units=[64], dropout=0.5), (28, 28, 1), 100),
}
checkpoints.SHORTEST_GAP, checkpoints.TIME_SHARE = 0, float("inf")
saves, savez = itertools.count(1), np.savez

def savez_or_die(file, *buffers, **arrays):
    savez(file, *buffers, **arrays)
    if str(next(saves)) == os.environ["KILL_AT_SAVE"]:
        file.truncate(100)
        os.kill(os.getpid(), signal.SIGKILL)

np.savez = savez_or_die
for name in sys.argv[2:]:
    model, shape, batch_size = MODELS[name]
    inputs = tf.constant(np.random.default_rng(0).normal(size=(600, *shape)), tf.float32)
    def batch(indices):
        return tf.gather(inputs, indices), indices % 3, None
    network = build_network(model, shape, 3, False, seed=1)
    settings = Train(
        steps=130 if name == "small" else 3, batch_size=batch_size, schedule="cosine",
        moving_average=0.9, gradient_clip=1.0, l2=0.001, patience=40,
    )
    folder = Path(sys.argv[1], name)
    history = fit(
        network, Cases(600, batch), Cases(100, batch), settings, "softmax_cross_entropy",
        folder / "checkpoints", folder / "logs", name,
    )
    arrays = network.get_weights()
    curves = repr([history.steps, history.train_loss, history.validation_loss, history.snapshots])
    content = curves.encode() + b"".join(array.tobytes() for array in arrays)
    print("result", name, history.kept_step, hashlib.sha256(content).hexdigest())
"""
NAMES = ["lstm", "dense", "lenet", "small"]


@pytest.fixture(scope="module")
def train(pytestconfig):
    def train(folder, names, threads=2, kill_at_save=None):
        environment = os.environ | {"TENSORRAIL_THREADS": str(threads), "KILL_AT_SAVE": str(kill_at_save)}
        command = [sys.executable, "-c", SCRIPT, str(folder), *names]
        done = subprocess.run(
            command, env=environment, cwd=pytestconfig.rootpath, capture_output=True, text=True
        )
        assert done.returncode == (-signal.SIGKILL if kill_at_save else 0), done.stderr
        return done.stdout.splitlines()

    return train


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return folder, train(folder, NAMES)


def logged(folder):
    events = EventAccumulator(
        str(folder / "small" / "logs"), {"histograms": 0}, purge_orphaned_data=False
    ).Reload()
    histograms = [(event.step, event.histogram_value) for event in events.Histograms("lstm_1/outputs")]
    return (
        [(event.step, event.value) for event in events.Scalars("loss/train")],
        histograms,
        events.Tags()["graph"],
    )


def test_one_core_gives_the_bytes_of_two_in_any_order(train, unbroken, tmp_path):
    alone = train(tmp_path, NAMES[::-1], threads=1)
    assert sum(line.startswith("result") for line in alone) == len(NAMES)
    assert sorted(alone) == sorted(unbroken[1])


def test_a_run_killed_while_saving_resumes_to_the_same_bytes_and_curves(train, unbroken, tmp_path):
    train(tmp_path, ["small"], kill_at_save=12)
    (events,) = (tmp_path / "small" / "logs").iterdir()
    events.write_bytes(events.read_bytes()[:-5])
    resumed = train(tmp_path, ["small"])
    assert resumed[0] == "small: resuming from step 33"
    assert resumed[-1] == unbroken[1][-1]
    assert logged(tmp_path) == logged(unbroken[0])
