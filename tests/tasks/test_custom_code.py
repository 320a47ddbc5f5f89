"""The user's own model, loss and feature step."""

import sys

import numpy as np
import pandas as pd
import pytest

from tensorrail.custom.files import used_files
from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.params import parse_source
from tensorrail.workspace.template import write_files

OWN = {"kind": "python", "path": "custom/own.py"}
TRAIN = {"steps": 300, "learning_rate": 0.03, "schedule": "cosine"}
X = np.random.default_rng(0).normal(size=(2, 600))
PRICES = table_dataset({"a": X[0], "b": X[1]}, 100 + 10 * X[0] + 5 * X[1], "regression", "y")


def model_of(*layers, before=""):
    stack = ", ".join(["keras.Input(input_shape)", *layers])
    lines = [
        "import keras, tensorflow as tf",
        "from keras.layers import *",
        "def build(input_shape, outputs):",
    ]
    return {"custom/own.py": "\n".join([*lines, f"    return keras.Sequential([{stack}])", before]).encode()}


def weights(predictor):
    return predictor.members["python"].weights


def test_layers_train_as_in_keras_s_own_fit(trained):
    from tensorrail.models.backend import keras

    last = "Dense(1, kernel_constraint=keras.constraints.MaxNorm(0.3), kernel_regularizer='l2')"
    # With a convolution neither loop uses XLA, whose generator would draw other masks.
    front = "Reshape((2, 1)), Conv1D(2, 1), Flatten(), Dense(6, 'tanh', trainable=False)"
    files = model_of(front, "BatchNormalization()", "Dropout(0.5)", last)
    train = {"steps": 5, "optimizer": "sgd", "learning_rate": 0.1, "batch_size": 1000}
    predictor, dataset, windows = trained(PRICES, OWN, train, files=files)
    inputs, targets, _ = predictor.encoding.cases(dataset, windows.train).batch(np.arange(len(windows.train)))
    keras.utils.set_random_seed(1)
    exec(files["custom/own.py"], module := {})
    reference = module["build"]((2,), 1)
    reference.compile(keras.optimizers.SGD(0.1), "mse", jit_compile=False)
    reference.fit(inputs, targets, batch_size=1000, epochs=5, shuffle=False, verbose=0)
    expected = [*reference.trainable_variables, *reference.non_trainable_variables]
    for ours, theirs in zip(weights(predictor), expected, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-5)


def test_a_subclass_may_hold_a_large_constant_and_take_options(trained):
    code = b"""
import keras, numpy as np, tensorflow as tf
from blocks import head
class Net(keras.Model):
    def __init__(self, outputs, width):
        super().__init__()
        self.fixed, self.head = tf.constant(np.ones((2, width), "float32").cumsum(0)), head(outputs)
    def call(self, inputs):
        return self.head(tf.concat([inputs, 1e-4 * inputs @ self.fixed], 1))
def build(input_shape, outputs, width):
    return Net(outputs, width)
"""
    files = {"custom/own.py": code, "custom/blocks.py": b"from keras.layers import Dense as head"}
    predictor, *_ = trained(PRICES, OWN | {"width": 200}, TRAIN, files=files)
    assert weights(predictor)[0].shape == (202, 1)
    answers = predictor.predict(pd.DataFrame({"a": [0, 1], "b": [0, 1]})).prediction
    assert answers.tolist() == pytest.approx([100, 115], abs=0.5)
    assert not {"custom", "custom.own", "blocks"} & set(sys.modules)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (model_of("Dense(output)"), r"custom/own.py, line 4: `return keras.*`: NameError: name 'output'"),
        (model_of("Dense(1)", before="def ("), r"custom/own.py, line 5: `def \(`: SyntaxError"),
        (model_of("Dense(1)", before="import mine"), r"line 5: `import mine`: ModuleNotFoundError.*custom/"),
        (model_of("Conv2D(1, 3)"), r"custom/own.py, line 4: .*expected min_ndim=4"),
        (
            model_of(
                "Bad()",
                "Dense(1)",
                before="class Bad(Layer):\n def call(s, x, training=0):\n  return x.z if training else x",
            ),
            r"custom/own.py, line 7: `return x.z if training else x`: AttributeError: '.*'z'$",
        ),
        (model_of("Dense(3)"), r"should give \(2, 1\), found \(2, 3\)"),
        (model_of("Dense(1, trainable=False)"), "no weight to train"),
        (
            model_of("Lambda(lambda x: x + tf.random.normal([2]))", "Dense(1)"),
            "tf.random, which can't be resumed",
        ),
        (
            model_of(
                "Lambda(lambda x: tf.ensure_shape(tf.numpy_function(abs, [x], x.dtype), x.shape), (2,))",
                "Dense(1)",
            ),
            "calls Python while it runs",
        ),
        ({"custom/own.py": b"def build(input_shape, outputs): pass"}, "should return a keras.Model"),
        ({"custom/own.py": b"def build(shape): pass"}, "too many positional"),
        ({"custom/own.py": b""}, r"should define build\(input_shape, outputs\)"),
        ({}, "custom/own.py does not exist"),
    ],
    ids=range(13),
)
def test_a_mistake_in_a_model_is_one_line_that_shows_the_user_s_own(trained, files, message):
    with pytest.raises(UserError, match=message) as refusal:
        trained(PRICES, OWN, TRAIN, files=files)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_from_anywhere_in_the_model_are_taken_as_such(trained, classes):
    code = b"""
import keras
from keras.layers import Average, Dense, Normalization
def build(input_shape, outputs):
    inputs = keras.Input(input_shape)
    values = Normalization(mean=[0.1, 0.2], variance=[0.5, 2])(inputs)
    heads = [Dense(outputs, "softmax" if outputs > 1 else "sigmoid")(values) for _ in range(2)]
    return keras.Model(inputs, Average()(heads))
"""
    labels = table_dataset(
        {"a": X[0], "b": X[1]}, np.digitize(X.sum(axis=0), [0, 1][: classes - 1]), "classification", "y"
    )
    predictor, *_ = trained(labels, OWN, TRAIN | {"learning_rate": 0.1}, files={"custom/own.py": code})
    assert predictor.predict(pd.DataFrame({"a": [-1], "b": [-1]})).probability_0[0] > 0.99


def test_a_block_uses_the_files_that_its_settings_or_its_code_name(tmp_path):
    files = {
        "custom/own.py": b"from . import blocks; import sizes; open('custom/table.csv')",
        "custom/blocks.py": b"",
        "custom/sizes.py": b"",
        "custom/table.csv": b"",
        "custom/backbone/weights.h5": b"",
    }
    write_files(tmp_path, files | {"custom/other.py": b"", "custom/README.md": b""})
    assert used_files(tmp_path, {"model": OWN | {"start_from": ["custom/backbone"]}}) == files


def loss_of(expression):
    return {"custom/loss.py": f"import keras\ndef loss(actual, predicted):\n    return {expression}".encode()}


def test_a_loss_takes_a_table_s_own_units(trained):
    files = loss_of("(predicted - actual - 7) ** 2")
    predictor, *_ = trained(PRICES, {"kind": "linear"}, TRAIN | {"loss": "custom/loss.py"}, files=files)
    assert predictor.predict(pd.DataFrame({"a": [0], "b": [0]})).prediction[0] == pytest.approx(107, abs=0.1)


def test_a_loss_takes_a_series_own_units_and_passes_over_its_gaps(trained, daily):
    values = np.where(np.arange(400) % 37, 500 + 20.0 * (np.arange(400) % 2), np.nan)
    train = TRAIN | {"loss": "custom/loss.py"}
    files = loss_of("keras.losses.mean_squared_error(1.01 * actual, predicted)")
    predictor, dataset, _ = trained(
        daily(values), {"kind": "linear"}, train, {"length": 4, "horizon": 2}, files=files
    )
    assert predictor.answer_cases(dataset, np.array([398]))[0] == pytest.approx([525.2, 505], abs=1)


def test_a_loss_takes_class_codes_and_probabilities(trained):
    labels = table_dataset({"a": X[0], "b": X[1]}, X.sum(axis=0) > 0, "classification", "y")
    files = loss_of("keras.losses.SparseCategoricalCrossentropy()(actual, predicted)")
    own, built_in = (
        trained(labels, {"kind": "linear"}, TRAIN | {"loss": loss}, files=files)[0]
        .card.members["linear"]
        .curves
        for loss in ("custom/loss.py", "softmax_cross_entropy")
    )
    assert own.validation_loss == pytest.approx(built_in.validation_loss, rel=1e-2)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("actual - predicted.mean()", "custom/loss.py, line 3: .*AttributeError"),
        ("actual", "changes smoothly"),
    ],
)
def test_a_mistake_in_a_loss_is_named(trained, expression, message):
    with pytest.raises(UserError, match=message):
        trained(PRICES, {"kind": "linear"}, TRAIN | {"loss": "custom/loss.py"}, files=loss_of(expression))


@pytest.fixture
def with_step(tmp_path, monkeypatch):
    """Ingests a frame, in a workspace whose feature step returns the expression."""
    monkeypatch.chdir(tmp_path)
    for name in ("custom", "stages"):
        (tmp_path / name).mkdir()
    for name in ("params.yaml", "dvc.yaml"):
        (tmp_path / name).touch()

    def ingest(frame, expression, **source):
        frame.to_csv("data.csv", index=False)
        (tmp_path / "custom/step.py").write_text(
            f"import pandas\ndef transform(frame):\n    return {expression}\n"
        )
        settings = {
            "kind": "table",
            "path": "data.csv",
            "target": "y",
            "transform": "custom/step.py",
        } | source
        return load_source(parse_source(settings), note=lambda _: None)

    return ingest


ORDERS = pd.DataFrame(
    {
        "day": pd.date_range("2020-01-01", periods=600),
        "a": X[0],
        "b": X[1],
        "note": [f"n{n}z" for n in range(600)],
    }
).assign(y=lambda rows: rows.a * rows.b + 3 * (rows.day.dt.day_of_week == 6))


def test_a_feature_step_runs_at_prediction_as_it_was_in_training(with_step, trained, tmp_path):
    (tmp_path / "custom/factor.txt").write_text("1")
    both = "frame.a * frame.b * float(open('custom/factor.txt').read())"
    dataset = with_step(
        ORDERS.assign(y=ORDERS.y.mask(ORDERS.index % 4 == 0)),
        f"frame.assign(both={both}, weekday=frame.day.dt.day_name())",
    )
    assert dataset.schema.input_names == ["a", "b", "both", "weekday"]
    predictor, *_ = trained(dataset, {"kind": "linear"}, TRAIN)
    predictor.save(tmp_path / "model")
    (tmp_path / "custom/factor.txt").write_text("5")
    (tmp_path / "custom/step.py").write_text("")
    new = pd.DataFrame({"b": [1.0, 2], "a": [2.0, -1], "day": ["2024-03-03", "2024-03-04"]}, index=["x", "y"])
    answers = predictor.load(tmp_path / "model").predict(new).prediction
    assert answers.to_dict() == pytest.approx({"x": 5, "y": -2}, abs=0.05)
    assert predictor.predict(new.assign(day=None)[:1]).prediction.notna().tolist() == [True]
    with pytest.raises(UserError, match=r"custom/step.py, line 3: .*no attribute 'day'"):
        predictor.predict(new[["a", "b"]])
    with pytest.raises(UserError, match="can't hold the feature step"):
        predictor.export(tmp_path / "export")


def test_a_feature_step_sees_one_series_at_a_time(with_step, trained):
    shops = pd.concat(
        [ORDERS[:200].assign(shop=name, y=level + X[0, :200]) for name, level in [("p", 10), ("q", 99)]]
    )
    dataset = with_step(
        shops, "frame.assign(before=frame.y.shift(1))", kind="series", time="day", group="shop"
    )
    assert np.isnan(dataset.values[:, 1]).nonzero()[0].tolist() == [0, 200]
    predictor, prepared, _ = trained(dataset, {"kind": "linear"}, TRAIN, {"length": 5})
    expected = predictor.answer_cases(prepared, np.array([199, 399])).ravel()
    assert predictor.predict(shops).filter(regex="^(median|forecast)$").iloc[:, -1].tolist() == pytest.approx(
        expected, abs=0.5
    )


@pytest.mark.parametrize(
    ("expression", "source", "message"),
    [
        ("frame.assign(z=frame.a - frame.a.mean())", {}, "'z' depends on other rows"),
        ("frame.assign(z=frame.a.shift(1))", {}, "'z' depends on other rows"),
        ("frame.assign(z=frame.y)", {}, "line 3: .*no attribute 'y'"),
        ("frame[frame.a > 0]", {}, "should return the 600 rows"),
        ("frame.reset_index(drop=True)", {}, "changed the index"),
        ("None", {}, "should return a DataFrame"),
        ("frame.assign(z=frame.y.shift(-1))", {"kind": "series", "time": "day"}, "'z' depends on later rows"),
    ],
)
def test_a_step_that_would_leak_or_lose_rows_is_refused(with_step, expression, source, message):
    with pytest.raises(UserError, match=message):
        with_step(ORDERS, expression, **source)
