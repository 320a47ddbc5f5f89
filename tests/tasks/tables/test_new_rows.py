import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.reading import parquet
from tensorrail.data.reading.typed import typed_frame
from tensorrail.data.schema import Column
from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.settings.params import parse_source
from tensorrail.settings.reading import Reading
from tensorrail.tasks.tables.categories import CategoryCoder, category_codes

LABELS = st.sampled_from(["", "a", "A", "É", "é", "1", "1.0", "01", "True", "true", "0", "-0", "false"])


@given(st.lists(LABELS, min_size=1, unique=True), st.lists(LABELS, min_size=1), st.sampled_from([1, 60]))
def test_the_coder_agrees_with_the_graph(categories, labels, repeats):
    labels *= repeats
    cells = pa.array([label or None for label in labels], pa.string())
    assert (
        CategoryCoder(categories).codes(cells).tolist() == category_codes(labels, categories).numpy().tolist()
    )


def test_the_graph_mends_a_final_period_and_the_form_of_an_accent():
    categories = ["Acme Ltd.", "Zürich", "서울", "ab", "Paris", "PARIS"]
    apart = [unicodedata.normalize("NFD", each) for each in ("zürich.", "서울")]
    labels, codes = ["acme ltd", *apart, "ab.", "paris."], [0, 1, 2, -1, -1]
    assert category_codes(labels, categories).numpy().tolist() == codes
    assert CategoryCoder(categories).codes(pa.array(labels)).tolist() == codes


def test_the_graph_mends_width_quotes_and_dashes():
    categories, labels = ["Macy's", "9–5", "New York"], ["Macy’s", "9-5", "Ｎｅｗ\xa0York", "", "Ｎ"]
    assert category_codes(labels, categories).numpy().tolist() == [0, 1, 2, -1, -1]
    assert CategoryCoder(categories).codes(pa.array(labels)).tolist() == [0, 1, 2, -1, -1]


def test_rows_in_pieces_are_answered_and_judged_as_a_whole(trained, tmp_path, monkeypatch, capsys):
    size = np.linspace(1, 2, 300)
    model = trained(
        table_dataset({"size": size}, 3 * size, "regression", "y"), {"kind": "linear"}, {"steps": 5}
    )[0]
    pd.DataFrame({"size": np.where(size < 1.4, np.nan, size)}).to_parquet(path := tmp_path / "rows")
    whole = model.predict(path)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 50)
    capsys.readouterr()
    pd.testing.assert_frame_equal(model.predict(path), whole)
    notes = capsys.readouterr().err
    assert notes.count("missing cells") == 1 and "So far, 'size' is blank in 50 of 50" in notes
    pd.DataFrame({"size": np.where(size < 1.4, size, 1000 * size)}).to_parquet(path)
    with pytest.raises(UserError, match=r"in 180 of 300 rows, such as 1401\.34 on line 121"):
        model.predict(path)


def test_a_lone_row_s_code_is_missing_as_in_training(trained, tmp_path):
    size = np.linspace(1, 2, 100)
    pd.DataFrame({"size": np.where(size < 1.1, 999, size), "y": 3 * size}).to_csv(
        path := tmp_path / "rows", index=False
    )
    dataset = load_source(parse_source({"kind": "table", "path": str(path), "target": "y"}))
    model = trained(dataset, {"kind": "linear"}, {"steps": 5})[0]
    answers = {
        model.predict(pd.DataFrame({"size": [cell]}), missing=["x"]).prediction[0]
        for cell in (np.nan, 999, -9999)
    }
    assert len(answers) == 1
    model.export(tmp_path / "export")
    exported = tf.saved_model.load(str(tmp_path / "export"))
    given = tf.constant([np.nan, 999, -9999], tf.float64)
    np.testing.assert_allclose(exported.predict({"size": given})["prediction"], [*answers] * 3, rtol=1e-6)


def test_one_column_does_not_stand_for_two_with_like_names():
    spaced, joined = (Column(name=name, role="known", type="number") for name in ("Lot Area", "LotArea"))
    frame = pd.DataFrame({"LotArea": [1.0]})
    assert list(typed_frame(frame, [spaced], [], Reading())) == ["Lot Area"]
    assert list(typed_frame(frame, [joined], [spaced], Reading())) == ["LotArea"]
    with pytest.raises(UserError, match="there is no column 'Lot Area'"):
        typed_frame(frame, [spaced, joined], [], Reading())
