"""The real weights, which `make test-pretrained` downloads. Its name keeps this out of other runs.

`python benchmarks/photographs_peers.py checked FILE` writes the expected values.
"""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.photographs_peers import CHECKED_SIZES, made_up
from tensorrail.models.backbones.dinov2 import Dinov2
from tensorrail.models.backend import tf
from tensorrail.models.pretrained.graph import WeightsFile
from tensorrail.models.pretrained.weights import DINOV2_SMALL


@pytest.mark.parametrize("size", CHECKED_SIZES)
def test_the_features_are_those_of_the_transformers_package(size):
    file = WeightsFile(DINOV2_SMALL)
    model = Dinov2(dict(zip(file.names, map(tf.constant, file), strict=True)))
    features = model.pool(model.transform(model.embed(made_up(size), size), range(model.depth)))
    with np.load(Path(__file__).with_name("dinov2_small.npz")) as expected:
        np.testing.assert_allclose(features, expected[str(size)], atol=2e-4)
