import numpy as np
import pandas as pd
import pytest

from tensorrail.data.schema import PERCENTILES, Column, Summary
from tensorrail.evaluation.novelty import Tally, compare_with_training

TOTALS = np.geomspace(20, 80_000, 200)  # With a median of 1,265.
MONTHS = np.arange(73.0)
GLUCOSE = np.linspace(55, 270, 200)


def compare(trained, values, missing=0.0):
    percentiles = dict(zip(PERCENTILES, np.percentile(trained, PERCENTILES), strict=True))
    summary = Summary(missing=missing, percentiles=percentiles)
    column = Column(name="x", role="known", type="number", summary=summary)
    found = compare_with_training([column], pd.DataFrame({"x": values}), {})
    return tuple(" ".join(each.text for each in found if each.objection is kind) for kind in (False, True))


@pytest.mark.parametrize(
    ("trained", "values"),
    [(TOTALS, np.linspace(20, 30, 50)), (TOTALS, [*[70_000] * 40, 100_000]), (MONTHS, MONTHS / 12)],
    ids=["new customers", "large customers", "years for months"],
)
def test_a_moved_median_within_the_range_is_only_noted(trained, values):
    notes, objections = compare(trained, values)
    assert "'x' has a median of" in notes and not objections


@pytest.mark.parametrize(
    ("trained", "values", "cause"),
    [
        (GLUCOSE, GLUCOSE / 18, "outside its training range"),
        (TOTALS, TOTALS * 50, "outside its training range"),
        (GLUCOSE, GLUCOSE[:10] * 100, "outside its training range"),
        (GLUCOSE, [np.nan] * 20, "blank in 20 of 20 rows"),
        (GLUCOSE, [np.nan] * 15 + [100] * 5, "blank in 15 of 20 rows"),
        (GLUCOSE, [0] * 15 + [100] * 5, "0 in 15 of 20 rows, and was at least 55"),
    ],
)
def test_another_unit_or_a_wiped_column_is_refused(trained, values, cause):
    assert cause in compare(trained, values)[1]


def test_blanks_and_zeros_pass_in_a_few_rows_or_where_training_had_them():
    assert not compare(GLUCOSE, [np.nan] * 19)[1] and not compare(GLUCOSE, [0] * 19)[1]
    assert compare(GLUCOSE, [np.nan] * 50, missing=0.3) == compare(MONTHS, [0] * 50) == ("", "")


def test_blank_text_is_refused():
    column = Column(name="plan", role="known", type="category", summary=Summary(shares=[1]))
    frame = pd.DataFrame({"plan": [None] * 20}, dtype="str")
    (found,) = compare_with_training([column], frame, {})
    assert found.objection and "'plan' is blank" in found.text


def test_a_tally_of_many_pieces_is_small_and_has_their_median():
    tally = Tally(
        Column(
            name="x", role="known", type="number", summary=Summary(percentiles={0: 0, 1: 0, 99: 1, 100: 1})
        )
    )
    for values in np.split(np.linspace(0, 1, 1_000_000), 20):
        tally.add(values, np.arange(len(values)), None)
    assert len(tally.sample) < 30_000 and np.median(tally.sample) == pytest.approx(0.5, abs=0.02)
