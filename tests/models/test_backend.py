import subprocess
import sys

import pytest

FRESH = """
import sys
from tensorrail import process
process.claim()
from tensorrail.models.backend import tf
tf.function(tf.square, jit_compile=True)(tf.ones(2))
assert "matplotlib" not in sys.modules
import pandas
print("ours", file=sys.stderr)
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
