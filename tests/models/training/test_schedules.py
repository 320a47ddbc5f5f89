import numpy as np
import pytest

from tensorrail.models.training.schedules import learning_rates
from tensorrail.settings.train import Train


@pytest.mark.parametrize(
    ("options", "steps", "expected"),
    [
        ({}, [0, 999], [0.1, 0.1]),
        ({"schedule": "exponential", "staircase": True}, [99, 100], [0.1, 0.096]),
        ({"schedule": "exponential"}, [0, 50, 200], [0.1, 0.1 * 0.96**0.5, 0.1 * 0.96**2]),
        ({"schedule": "cosine", "warmup": 0.2}, [0, 200, 600, 1000], [0.1 / 201, 0.1, 0.05, 0]),
        ({"schedule": "cosine", "warmup": 0.0}, [0, 500], [0.1, 0.05]),
    ],
)
def test_worked_rates(options, steps, expected):
    settings = Train(steps=1000, learning_rate=0.1, decay=0.96, decay_steps=100, **options)
    assert learning_rates(np.array(steps), 1000, settings) == pytest.approx(expected)
