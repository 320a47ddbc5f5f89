"""What every kind of model promises on every task, from a user's file to an export."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Part
from tensorrail.errors import UserError
from tensorrail.models.predictor import Predictor
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import parse_source
from tensorrail.tasks.report import build_report

pytestmark = pytest.mark.filterwarnings("error:Glyph")
TRAIN = {"learning_rate": 0.02, "schedule": "cosine", "steps": 150}
SERIES = {"length": 16, "horizon": 3, "season": 7}
OWN = {"kind": "python", "path": "custom/own.py"}
# Random and stateful layers, a frozen one, a constraint and a penalty, and a rotation that XLA lacks.
FILES = {
    "custom/own.py": b"""
import keras
from keras import layers
def build(input_shape, outputs, last=None):
    front = {1: [], 2: [layers.LSTM(8, dropout=0.1)], 3: [layers.RandomRotation(0.01), layers.Flatten()]}
    return keras.Sequential([
        keras.Input(input_shape), *front[len(input_shape)],
        layers.Dense(32, trainable=False), layers.BatchNormalization(momentum=0.9), layers.Dropout(0.05),
        layers.Dense(16, "relu", kernel_constraint="max_norm", bias_regularizer="l2"),
        layers.Dense(outputs, last),
    ])
"""
}
BLEND = {"kind": "blend", "members": {"line": {"kind": "linear"}, "own": OWN}}
FORECASTERS = {"kind": "blend", "members": {kind: {"kind": kind} for kind in ("global", "theta", "linear")}}
TABLES = {"kind": "blend", "members": {"trees": {"kind": "trees"}, "net": {"kind": "tabular", "units": [16]}}}
FOLDS = {"folds": 3, "patience": 20}
KINDS = {
    "numbers_tables": ("numbers", TABLES, {}, FOLDS),
    "numbers_trees": ("numbers", {"kind": "trees"}, {}),
    "numbers_ridge": ("numbers", {"kind": "ridge"}, {}, FOLDS),
    "labels_forest": ("labels", {"kind": "forest", "trees": 12}, {}, FOLDS),
    "labels_tabular": ("labels", {"kind": "tabular", "units": [16]}, {}),
    "series_quantiles": ("series", FORECASTERS, SERIES | {"calendar": True, "padded": True}),
    "numbers_blend": ("numbers", BLEND, {}),
    "labels_python": ("labels", OWN | {"last": "sigmoid"}, {}),
    "images_python": ("images", OWN | {"last": "softmax"}, {}),
    "series_python": ("series", OWN, SERIES),
    "numbers_linear": ("numbers", {"kind": "linear"}, {}),
    "labels_dense": ("labels", {"kind": "dense", "units": [16], "dropout": 0.1}, {}),
    "images_convolutional": ("images", {"kind": "convolutional", "filters": [4], "units": [8]}, {}),
    "images_gru": ("images", {"kind": "gru", "units": [8]}, {}),
    "series_dense": ("series", {"kind": "dense", "units": [16]}, SERIES | {"calendar": True}),
    "series_lstm": ("series", {"kind": "lstm", "units": [8]}, SERIES | {"targets": "every_step"}),
    "series_rnn": ("series", {"kind": "rnn", "units": [8]}, SERIES),
}


def write_source(data, folder):
    random, rows = np.random.default_rng(0), 400
    size, color = random.normal(1000, 50, rows), random.choice(["red", "蓝", "dark blue"], rows)
    price = 3 * size + 200 * (color == "red")
    frame = pd.DataFrame({"size $": np.where(np.arange(rows) % 50, size, np.nan), "颜色": color})
    source = {"kind": "table", "path": str(folder / "data.csv"), "target": "价格 $1 $2"}
    frame.loc[np.flatnonzero(color == "red")[::9], "颜色"] = "RED"
    if data == "images":
        for number in range(120):
            pixels = random.integers(0, 60, (8, 8), np.uint8)
            pixels[:, 2 * (number % 3)] = 255
            (folder / "data" / f"class {number % 3}").mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / "data" / f"class {number % 3}" / f"{number}.png")
        return parse_source({"kind": "images", "path": str(folder / "data"), "size": 8, "color": False})
    if data == "series":
        week = np.array([0, 9, 4, 12, 2, 15, 6])[np.arange(rows) % 7]
        price = np.exp(0.004 * np.arange(rows)) * (100 + week + random.normal(0, 1, rows))
        frame["day"] = pd.date_range("2020-01-01", periods=rows)
        source |= {"kind": "series", "time": "day", "features": ["size $"]}
    frame[source["target"]] = np.where(price > 3060, "=高", "low") if data == "labels" else price
    frame.to_csv(source["path"], index=False)
    return parse_source(source)


@pytest.fixture(scope="module", params=KINDS)
def case(request, trained, tmp_path_factory):
    data, architecture, window, *more = KINDS[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    source = write_source(data, folder)
    ingested = load_source(source)

    def train(dataset):
        method = "log" if data == "series" else "standard"
        return trained(dataset, architecture, TRAIN | dict(*more), window, method=method, files=FILES)

    model, dataset, windows = train(ingested)
    model.save(folder / "model")
    model = Predictor.load(folder / "model")
    report = build_report(model, dataset, windows, Evaluate())
    path = folder / source.path
    predicted = model.predict(path)
    return SimpleNamespace(**locals())


def test_it_learns(case):
    leading = next(iter(case.report.metrics["test"]))
    score, baseline = (case.report.metrics[group][leading] for group in ("test", "baseline"))
    assert score > baseline + 0.25 if leading == "accuracy" else score < baseline * 0.98


def test_other_test_rows_give_the_same_bytes(case):
    """So training repeats, and nothing of the test rows reaches the scalers, weights or intervals."""
    test, values, targets = (
        case.dataset.parts == Part.TEST,
        case.ingested.values.copy(),
        case.ingested.targets.copy(),
    )
    values[test, 0] = values[test, 0] // 2 + 1
    if not case.dataset.schema.classes:
        targets[test] = targets[test] // 2 + 1
    case.train(replace(case.ingested, values=values, targets=targets))[0].save(case.folder / "again")
    for file in (case.folder / "model").iterdir():
        assert file.read_bytes() == (case.folder / "again" / file.name).read_bytes(), file.name


def test_it_predicts_from_the_file_as_it_was_evaluated(case):
    if case.report.forecast is not None:
        pd.testing.assert_frame_equal(case.predicted, case.report.forecast)
    else:
        predicted, scored = (
            case.predicted.prediction[case.windows.test],
            case.report.tables["predictions"].prediction,
        )
        assert predicted.tolist() == pytest.approx(scored.tolist())


def test_the_report_is_saved_whole(case):
    (case.folder / "report").mkdir()
    case.report.save(lambda name: case.folder / "report" / name)
    assert len(list((case.folder / "report/plots").glob("*.png"))) >= 2
    assert ",=" not in (case.folder / "report/tables/predictions.csv").read_text(encoding="utf-8")


def test_the_export_predicts_the_same(case):
    from tensorrail.models.backend import tf

    specs = case.model.export(case.folder / "export")
    if case.data == "images":
        inputs = {"images": case.ingested.values}
    elif case.data == "series":
        last = pd.read_csv(case.path).tail(case.model.card.windowing.length)
        if case.model.card.windowing.quantiles:
            days = pd.date_range(last.day.iloc[-1], periods=SERIES["horizon"] + 1)[1:]
            last = pd.concat([last, pd.DataFrame({"day": days.astype(str)})])
        last["day"] = pd.to_datetime(last.day).astype("M8[s]").astype(int).astype(float)
        inputs = {name: last[name].to_numpy()[None] for name in specs}
    else:
        inputs = {name: pd.read_csv(case.path)[name].tolist() for name in specs}
    inputs = {name: tf.constant(values, specs[name].dtype) for name, values in inputs.items()}
    loaded = tf.saved_model.load(str(case.folder / "export"))
    served = loaded.signatures["serving_default"](
        **{specs[name].name: values for name, values in inputs.items()}
    )
    expected = case.predicted.get("prediction", case.predicted.get("forecast")).tolist()
    if "median" in case.predicted:
        expected = case.predicted.loc[:, "forecast":].to_numpy().ravel().tolist()
    for outputs in (loaded.predict(inputs), served):
        found = [
            value.decode() if isinstance(value, bytes) else value
            for value in outputs["prediction"].numpy().ravel()
        ]
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("case", ["labels_dense"], indirect=True)
def test_an_export_needs_none_of_our_code_and_takes_new_categories(case):
    case.model.export(case.folder / "alone")
    script = (
        "import tensorflow as tf; model = tf.saved_model.load('alone');"
        "inputs = {'size $': tf.constant([2000.0], tf.float64), '颜色': tf.constant(['green'])};"
        "print(model.predict(inputs)['prediction'].numpy()[0].decode())"
    )
    done = subprocess.run(
        [sys.executable, "-I", "-c", script], cwd=case.folder, capture_output=True, text=True
    )
    assert done.stdout == "=高\n", done.stderr


@pytest.mark.parametrize("case", ["numbers_linear"], indirect=True)
def test_a_damaged_model_is_refused(case):
    case.model.save(case.folder / "damaged")
    weights = case.folder / "damaged" / "linear.weights.npz"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    with pytest.raises(UserError, match="damaged"):
        Predictor.load(case.folder / "damaged")
