import subprocess
import sys

import pytest

FRESH = """
import sys
from tensorrail.models.backend import tf
tf.function(tf.square, jit_compile=True)(tf.ones(2))
assert "matplotlib" not in sys.modules
import pandas
print("ours", file=sys.stderr)
"""
IN_A_NOTEBOOK = """
import tensorflow as tf
tf.random.normal([2])
from tensorrail.models.backend import DEVICES
tf.random.normal([2])
print(len(DEVICES))
"""


@pytest.fixture
def run(pytestconfig):
    def run(script):
        command = [sys.executable, "-c", script]
        return subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)

    return run


def test_tensorflow_starts_silently_and_leaves_the_process_as_it_was(run):
    result = run(FRESH)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "ours\n")


def test_tensorflow_may_have_been_started_already(run):
    result = run(IN_A_NOTEBOOK)
    assert result.stdout == "1\n", result.stderr
