"""The peer of chronos.py: `chronos-forecasting` with its defaults, on one thread.

    python -m benchmarks.chronos_makers FILE.npz [--checked]

With `--checked` it writes the values that the test of the real weights expects.
"""

import sys
import time
from typing import Any

import numpy as np
import torch
from chronos import Chronos2Pipeline

from benchmarks.chronos_cases import CHECKED, HORIZON, TIMED, made_up


def forecast(pipeline: Any, series: list[np.ndarray]) -> np.ndarray:
    """[series, HORIZON, levels]"""
    inputs = [
        {
            "target": target[:-HORIZON],
            "past_covariates": {str(place): column[:-HORIZON] for place, column in enumerate(known)},
            "future_covariates": {str(place): column[-HORIZON:] for place, column in enumerate(known)},
        }
        for target, *known in series
    ]
    return np.stack([each[0].numpy().T for each in pipeline.predict(inputs, prediction_length=HORIZON)])


if __name__ == "__main__":
    torch.set_num_threads(1)
    makers, checking = Chronos2Pipeline.from_pretrained("amazon/chronos-2"), "--checked" in sys.argv
    results: dict[str, Any] = {}
    forecast(makers, made_up(*CHECKED["alone"]))
    for name, shape in (CHECKED if checking else TIMED).items():
        start = time.process_time()
        results[name] = forecast(makers, made_up(*shape))
        results |= {} if checking else {f"{name} seconds": time.process_time() - start}
    np.savez(sys.argv[1], **results)
