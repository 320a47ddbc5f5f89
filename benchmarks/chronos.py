"""Our Chronos-2 beside the makers' package, in CPU seconds on one thread, after a first call.

    TENSORRAIL_THREADS=1 python -m benchmarks.chronos PEER_PYTHON

PEER_PYTHON is an interpreter that has `chronos-forecasting`.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.chronos_cases import HORIZON, TIMED, made_up, padded
from tensorrail import process


def forecaster(shape: tuple[int, ...]) -> Callable[[np.ndarray], np.ndarray]:
    """On the published weights, from [series, columns, steps] to [series, HORIZON, levels]."""
    from tensorrail.models.backend import tf
    from tensorrail.models.forecasters.transformer import Transformer
    from tensorrail.models.graph import MemberGraph
    from tensorrail.models.pretrained.graph import WeightsFile
    from tensorrail.models.pretrained.weights import CHRONOS_2

    file = WeightsFile(CHRONOS_2)

    def answer(raw: tf.Tensor, weights: list[tf.Tensor]) -> tf.Tensor:
        model = Transformer(dict(zip(file.names, weights, strict=True)), columns=shape[1])
        return model.forecast(raw[..., :-HORIZON], raw[..., -HORIZON:])

    graph = MemberGraph.trace(answer, tf.TensorSpec([None, *shape[1:]], tf.float64), file)
    return lambda series: graph(tf.constant(series)).numpy()


def main() -> None:
    process.claim()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "makers.npz")
        subprocess.run([sys.argv[1], "-m", "benchmarks.chronos_makers", path], check=True)
        makers = dict(np.load(path))
    print("| | tensorrail | chronos-forecasting | Ratio | Relative difference |\n|---|---|---|---|---|")
    for name, shape in TIMED.items():
        series = padded(made_up(*shape))
        forecast = forecaster(series.shape)
        forecast(series[:3])
        start = time.process_time()
        difference = np.abs(forecast(series) / makers[name] - 1).max()
        ours, theirs = time.process_time() - start, makers[f"{name} seconds"]
        print(f"| {name} | {ours:.1f} s | {theirs:.1f} s | {theirs / ours:.1f}× | {difference:.0e} |")


if __name__ == "__main__":
    main()
