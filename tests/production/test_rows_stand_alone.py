"""A row's cells mean the same, whichever rows share its request or its piece of a file."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.reading.rows import row_cells
from tensorrail.data.reading.typed import typed_pieces
from tensorrail.data.schema import Column, FeatureStep, Schema
from tensorrail.errors import UserError
from tensorrail.settings.reading import Reading
from tensorrail.tasks.prediction import Query
from tensorrail.tasks.tables.new_rows import NewRows

CITY = Column(name="city", role="known", type="category", categories=["Paris", "ABC", "abc", "Zürich"])
CODES = {"Paris": 0, "paris.": 0, "ABC": 1, "abc": 2, "Abc": -1, "Zu\u0308rich": 3, "Rome": -1}
WHEN = Column(name="when", role="known", type="time")


def read(column, cells, **hint):
    source = row_cells([{column.name: cell} for cell in cells], [])
    return next(typed_pieces(source, [column], [], Reading(), Reading(**hint)))


@given(st.sampled_from(list(CODES)), st.sampled_from(list(CODES)), st.sampled_from([0, 9]))
def test_a_category_is_matched_with_those_of_training(label, other, count):
    cells = row_cells([{"city": each} for each in (label, *[other] * count)], [])
    query = Query(cells, Reading(), Reading(), None, force=True, notes=[])
    _, raw = next(NewRows(Schema(task="regression", columns=[CITY])).read(query))
    assert raw[0, 0] == CODES[label]


@pytest.mark.parametrize("others", [[], ["PARIS"] * 9, ["Rome", None]])
def test_a_feature_step_is_given_the_spellings_of_training(others):
    code = b"def transform(frame):\n    return frame.assign(capital=1.0 * (frame.city == 'Paris'))\n"
    step = FeatureStep(
        path="custom/step.py",
        files={"custom/step.py": code},
        columns=[Column(name="city", role="known", type="category")],
        spellings={"city": ["Lyon", "Paris"]},
    )
    capital = Column(name="capital", role="known", type="number")
    cells = row_cells([{"city": each} for each in ("paris.", "Lyon", *others)], [])
    query = Query(cells, Reading(), Reading(), None, force=True, notes=[])
    _, raw = next(NewRows(Schema(task="regression", columns=[capital], feature_step=step)).read(query))
    assert raw[:, 0].tolist() == [1, 0, *(each == "PARIS" for each in others)]


def test_an_id_comes_back_as_it_was_given():
    ids = [*["abc"] * 9, "ABC", "NA", "null"]
    assert read(Column(name="id", role="key", type="category"), ids).columns["id"].to_pylist() == ids


@pytest.mark.parametrize(
    "others", [[], ["2024-01-01T09:00Z"], ["2024-07-01T09:00-05:00"], ["2024-01-01T09:00"]]
)
@pytest.mark.parametrize(("unit", "hour"), [(None, 10), ("UTC UTC", 8), ("UTC+01:00 UTC+02:00", 9)])
def test_a_time_with_an_offset_is_put_on_the_clock_of_training(others, unit, hour):
    piece = read(WHEN.model_copy(update={"unit": unit}), ["2024-01-01T10:00+02:00", *others])
    assert piece.columns["when"][0] == np.datetime64(f"2024-01-01T{hour:02}")


def test_so_is_a_frame_s():
    frame = pd.DataFrame({"when": pd.to_datetime(["2024-01-01T10:00+02:00", None])})
    piece = next(typed_pieces(frame, [WHEN.model_copy(update={"unit": "UTC UTC"})], [], Reading()))
    np.testing.assert_array_equal(piece.columns["when"], np.array(["2024-01-01T08", "NaT"], "M8[us]"))


def test_the_date_order_of_training_holds_unless_the_cells_rule_it_out_which_is_noted():
    piece = read(WHEN, ["20/01/25", "25/01/25"], date_order="year_first")
    assert piece.columns["when"][0] == np.datetime64("2020-01-25")
    piece = read(WHEN, ["01/02/2020", "01/13/2020"], date_order="day_first")
    assert "`date_order` month_first" in piece.notes[-1]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows")
    with pytest.raises(UserError, match="save it as a file"):
        next(typed_pieces(pipe, [WHEN], [], Reading()))
