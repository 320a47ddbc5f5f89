import numpy as np
import pytest

from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Split, TableSource
from tensorrail.tasks.preparation import split_rows


def load(tmp_path, text, **settings):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    notes = []
    return load_source(
        TableSource(kind="table", path=str(tmp_path / "table.csv"), **settings), notes.append
    ), notes


def test_ids_dates_and_unlabelled_rows_are_left_out_with_a_word(tmp_path):
    rows = [
        f"{n},{7919 * n},u{n}x,2020-01-{n % 28 + 1:02},{n * n % 97},{'ab'[n % 2] * (n > 0)}"
        for n in range(60)
    ]
    dataset, notes = load(tmp_path, "\n".join(["n,CustomerId,user,joined,size,kind", *rows]), target="Kind")
    assert (dataset.schema.input_names, dataset.schema.classes, len(dataset.values)) == (
        ["size"],
        ["a", "b"],
        59,
    )
    assert sum(note.startswith("Left out") for note in notes) == 3
    assert dataset.keys(np.arange(2))["CustomerId"].tolist() == ["7919", "15838"]
    assert "Dropped 1 row with no 'kind'." in notes


def test_labels_that_look_like_numbers_keep_their_spelling_and_order(tmp_path):
    dataset, _ = load(tmp_path, "x,code\n0.5,007\n1.5,10\n2.5,9\n", target="code", task="classification")
    assert [dataset.schema.classes[int(code)] for code in dataset.targets] == ["007", "10", "9"]
    assert dataset.schema.classes == ["007", "9", "10"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "empty"),
        ("x,y\n", {}, "no rows|no row"),
        ("x,yield\n1,2\n", {"target": "yeild"}, "did you mean 'yield'"),
        ("x,y\n1,a\n2,b\n", {"task": "regression"}, "regression needs numbers"),
    ],
)
def test_an_unusable_file_is_explained(tmp_path, text, settings, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text, **{"target": "y"} | settings)


def test_a_dated_table_holds_out_its_latest_rows_and_one_point_zero_is_one(tmp_path):
    rows = [f"2020-01-{day:02},{day / 7},{['0', '1', '1.0'][day % 3]}" for day in range(20, 0, -1)]
    dataset, _ = load(tmp_path, "\n".join(["day,x,y", *rows]), target="y", time="day", task="classification")
    assert dataset.schema.classes == ["0", "1"]
    assert split_rows(dataset, Split(validation=2, test=3)).parts.tolist() == [2] * 3 + [1] * 2 + [0] * 15
