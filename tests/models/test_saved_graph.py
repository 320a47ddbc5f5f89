import os
import subprocess
import sys

from tensorrail.models.backend import THREADS

TRACE = """
from tensorrail.models.backend import tf
from tensorrail.models.graph import MemberGraph

double = tf.function(lambda values: 2 * values, autograph=False)
graph = MemberGraph.trace(lambda raw, weights: double(raw), tf.TensorSpec([None]), [])
assert graph(tf.constant([3.0])) == 6
print(graph.definition.hex())
"""


def test_a_graph_with_inner_calls_has_the_same_bytes_on_any_number_of_threads(capsys):
    exec(TRACE, {})
    environment = os.environ | {"TENSORRAIL_THREADS": "1" if THREADS > 1 else "2"}
    other = subprocess.check_output([sys.executable, "-c", TRACE], env=environment, text=True)
    assert other == capsys.readouterr().out
