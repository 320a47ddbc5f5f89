"""Models saved in each released format. Never save them again: users' copies won't be."""

from pathlib import Path

import numpy as np
import pytest

from tensorrail.models.predictor import Predictor

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize(
    "folder",
    sorted(path.parent for path in FORMATS.glob("*/*/example.npz")),
    ids=lambda folder: f"{folder.parent.name}/{folder.name}",
)
def test_a_stored_model_answers_as_it_did(folder):
    with np.load(folder / "example.npz") as example:
        predictor = Predictor.load(folder)
        np.testing.assert_allclose(
            predictor.encoding.in_batches(predictor.answer, example["raw"]),
            example["answer"],
            rtol=1e-4,
            atol=1e-6,
        )
