"""Every answer names its case, and inputs unlike the training data are noted or refused."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import parse_source
from tensorrail.tasks.report import build_report

HEADER = "Area,Garden,Rooms,class\n"


@pytest.fixture(scope="module")
def homes(trained, tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("homes") / "homes.csv"
    area, garden = random.uniform(40, 160, 500).round(1), random.random(500) < 0.5
    rooms, zone = random.choice(["1", "2", "3+"], 500), random.choice(["01234", "02139"], 500)
    price = 3 * area + 40 * garden + 20 * (rooms == "1") + 100 * (zone == "01234")
    columns = {"Area": [f"{size} m2" for size in area], "Garden": garden, "Rooms": rooms, "class": zone}
    pd.DataFrame({"HomeID": [f"H-{n}" for n in range(500)], **columns, "Price": price}).to_csv(
        path, index=False
    )
    dataset = load_source(parse_source({"kind": "table", "path": str(path), "target": "Price"}))
    return trained(dataset, {"kind": "linear"}, {"steps": 500, "learning_rate": 0.05, "schedule": "cosine"})


@pytest.fixture
def predict(homes, tmp_path):
    def predict(text, **options):
        (tmp_path / "new.csv").write_text(text)
        return homes[0].predict(tmp_path / "new.csv", **options)

    return predict


def test_the_schema_names_each_column(homes):
    columns = {column.name: column for column in homes[0].schema.columns}
    assert [column.role for column in columns.values()] == ["target", *["known"] * 4, "key"]
    assert (columns["Area"].unit, columns["Rooms"].categories) == ("m2", ["1", "2", "3+"])
    assert columns["Area"].summary.percentiles[50] == pytest.approx(100, abs=10)


def test_a_frame_keeps_its_index(homes):
    frame = pd.DataFrame(
        {"Area": [50, 150], "Garden": False, "Rooms": 2, "class": 2139, "HomeID": [7, 8]}, [9, 3]
    )
    answers = homes[0].predict(frame)
    assert answers.prediction.to_dict() == pytest.approx({9: 150, 3: 450}, abs=1)
    assert answers.HomeID.tolist() == [7, 8]


def test_each_case_of_a_file_has_its_line_and_id_and_so_has_each_in_a_report(homes, predict):
    answers = predict(
        f"Title\nHomeID,{HEADER}007,50,False,2,02139\n,,,,\n8,150,False,2,02139\nOld Mill Lane,,,2,\n"
    )
    assert (answers.line.tolist(), answers.HomeID.fillna("").tolist()) == (
        [3, 4, 5, 6],
        ["007", "", "8", "Old Mill Lane"],
    )
    assert answers.prediction[[0, 2]].tolist() == pytest.approx([150, 450], abs=1)
    scored = build_report(*homes, Evaluate()).tables["predictions"]
    assert scored.HomeID.tolist() == [f"H-{line - 2}" for line in scored.row]


def test_another_spelling_of_a_category_gives_the_same_answer(predict, capsys):
    answers = predict(f"{HEADER}100,True,1,01234\n100,1,1.0,1234\n100,TRUE,01,1234.0\n").prediction
    assert answers.tolist() == pytest.approx([460] * 3, abs=1)
    assert "unseen" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("100,1,1,01234\nunknown,1,1,01234\n", "line 3: 'unknown'"),
        ("1076 ft2,1,1,01234\n", "'Area' is in ft2, and was in m2"),
        ("0.01,1,1,01234\n", "'Area' is outside its training range of 40.* m2 in 1 of 1 rows"),
        ("10000 m2,1,1,01234\n9000 m2,1,1,01234\n90 m2,1,1,01234\n", "2 of 3 rows, such as 10000 on line 2"),
        ("100,ja,1,01234\n" * 20, "'Garden' has unseen values"),
    ],
)
def test_rows_that_would_get_wrong_answers_are_refused(predict, rows, message):
    with pytest.raises(UserError, match=message):
        predict(HEADER + rows)


def test_a_few_odd_rows_are_noted_and_force_goes_on(predict, capsys):
    assert len(predict(f"{HEADER}100,1,1,01234\n100,1,9,01234\n9000,1,1,01234\n")) == 3
    notes = capsys.readouterr().err
    assert (
        "'Area' is outside its training range" in notes and "'Rooms' has unseen values, such as '9'" in notes
    )
    assert predict(f"{HEADER}1000,0,2,02139\n", force=True).prediction[0] == pytest.approx(3000, rel=0.01)


NOTEBOOK = """
import gc, os, sys, pathlib, keras, pandas, tensorflow as tf
keras.config.set_dtype_policy("mixed_bfloat16")
keras.config.set_image_data_format("channels_first")
def settings():
    return [
        dict(os.environ), gc.get_freeze_count(), tf.get_logger().level, keras.config.dtype_policy().name,
        keras.config.image_data_format(), tf.config.threading.get_intra_op_parallelism_threads(),
        len(tf.config.list_logical_devices()), tf.config.experimental.tensor_float_32_execution_enabled(),
    ]
before = settings()
from tensorrail.models.predictor import Predictor
frame = pandas.DataFrame({"Area": [100], "Garden": True, "Rooms": "1", "class": 1234})
print(round(Predictor.load(pathlib.Path(sys.argv[1])).predict(frame).prediction[0]))
import numpy
old, example = Predictor.load(pathlib.Path(sys.argv[2])), numpy.load(sys.argv[2] + "/example.npz")
print(numpy.allclose(old.answer(tf.constant(example["raw"])), example["answer"], atol=1e-5))
print(settings() == before, tf.random.normal([2]).shape)
"""


def test_a_notebook_keeps_its_own_tensorflow_settings(homes, tmp_path, pytestconfig):
    homes[0].save(tmp_path / "model")
    old = pytestconfig.rootpath / "tests/formats/1/images_convolutional"
    done = subprocess.run(
        [sys.executable, "-c", NOTEBOOK, tmp_path / "model", old], capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["460", "True", "True (2,)"], done.stderr


def test_an_export_takes_a_column_named_as_a_keyword_and_replaces_an_earlier_one_whole(
    homes, tmp_path, monkeypatch
):
    from tensorrail.models.backend import tf

    assert homes[0].export(tmp_path / "export")["class"].name == "class_"
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def fill_the_disk(module, folder, signatures):
        tf.train.Checkpoint(other=tf.Variable(1)).write(f"{folder}/variables/variables")
        raise tf.errors.ResourceExhaustedError(None, None, "No space left on device")

    monkeypatch.setattr(tf.saved_model, "save", fill_the_disk)
    with pytest.raises(UserError, match="No space left"):
        homes[0].export(tmp_path / "export")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
