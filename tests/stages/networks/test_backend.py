import subprocess
import sys

SCRIPT = """
import sys
from stages.networks.backend import tf
tf.function(tf.square, jit_compile=True)(tf.ones(2))
assert "matplotlib" not in sys.modules
import pandas
print("ours", file=sys.stderr)
"""


def test_tensorflow_starts_silently_and_leaves_the_process_as_it_was(pytestconfig):
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, cwd=pytestconfig.rootpath
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "ours\n")
