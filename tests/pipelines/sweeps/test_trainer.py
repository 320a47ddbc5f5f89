import math

import pytest

from pipelines.sweeps.trainer import check_converged
from stages.errors import UserError


@pytest.mark.parametrize("score", [math.nan, math.inf, 2001])
def test_an_error_far_past_the_naive_rules_is_divergence(score):
    naive = [{"mae": 0.0}, {"mae": 2.0}]
    check_converged({"mae": 1999}, naive)
    with pytest.raises(UserError, match="diverged"):
        check_converged({"mae": score}, naive)
