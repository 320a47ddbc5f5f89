from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.space import Choices, Range, parse_space


@pytest.mark.parametrize(
    ("text", "axis"),
    [
        ("1e-3,3e-3,0.001", Choices([0.001, 0.003])),
        ("[16],[32,32]", Choices([[16], [32, 32]])),
        ("none,null,true", Choices(["none", None, True])),
        ("1e-4..1e-2", Range(0.0001, 0.01)),
        ("-1..0.5", Range(-1.0, 0.5)),
        ("8..64", Range(8, 64)),
    ],
)
def test_values(text, axis):
    assert repr(parse_space([f"train.x={text}"])) == repr({"train.x": axis})


def test_a_range_of_a_factor_of_ten_is_logarithmic():
    ranges = Range(1, 10), Range(3e-4, 3e-3), Range(0.07, 0.7), Range(1, 9), Range(0.0, 0.5)
    assert [axis.logarithmic for axis in ranges] == [True, True, True, False, False]


@given(st.text("0123456789.,e-[]{}:&*!#' a", max_size=12))
def test_any_text_is_read_or_refused_in_one_line(text):
    with suppress(UserError):
        assert parse_space([f"train.x={text}"])["train.x"].extremes
