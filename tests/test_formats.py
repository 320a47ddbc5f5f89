"""Models saved in each released format. Never save them again: users' copies won't be."""

from pathlib import Path

import numpy as np
import pytest

from tensorrail.models.predictor import Model

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize(
    "folder", sorted(FORMATS.glob("*/*")), ids=lambda folder: f"{folder.parent.name}/{folder.name}"
)
def test_a_stored_model_answers_as_it_did(folder):
    with np.load(folder / "example.npz") as example:
        np.testing.assert_allclose(
            Model.load(folder).predict(example["raw"]), example["answer"], rtol=1e-4, atol=1e-6
        )
