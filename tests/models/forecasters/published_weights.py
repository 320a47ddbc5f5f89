"""The real weights, which `make test-pretrained` downloads. Its name keeps this out of other runs.

`python -m benchmarks.chronos_makers FILE --checked` writes the expected values.
"""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.chronos import forecaster
from benchmarks.chronos_cases import CHECKED, made_up, padded


@pytest.mark.parametrize("name", CHECKED)
def test_the_quantiles_are_those_of_the_makers_package(name):
    series = padded(made_up(*CHECKED[name]))
    with np.load(Path(__file__).with_name("chronos_2.npz")) as expected:
        np.testing.assert_allclose(forecaster(series.shape)(series), expected[name], rtol=2e-5)
