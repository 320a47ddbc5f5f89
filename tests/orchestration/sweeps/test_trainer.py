import math

import pytest

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.trainer import check_converged


@pytest.mark.parametrize("score", [math.nan, math.inf, 2001])
def test_an_error_far_past_the_naive_rules_is_divergence(score):
    naive = [{"mae": 0.0}, {"mae": 2.0}]
    check_converged({"mae": 1999}, naive)
    with pytest.raises(UserError, match="diverged"):
        check_converged({"mae": score}, naive)
