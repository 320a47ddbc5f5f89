"""A server answers and refuses as `predict` does."""

import base64
import gzip
import io
import json
import os

import jsonschema
import numpy as np
import pandas as pd
import pytest
import uvicorn
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.cli.main import main
from tensorrail.data.reading.writing import write_csv
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.production.serving.catalog import Catalog
from tensorrail.production.serving.server import open_catalog
from tensorrail.settings.params import parse_source
from tensorrail.settings.reading import Reading

ZONE = "<b>zone</b>"
ROW = {"area": 100, ZONE: "north", "garden": True}
CSV = {"Content-Type": "text/csv"}


def rows_of(frame):
    return json.loads(frame.to_json(orient="records"))


def assert_same(response, expected):
    """As CSV, which is what `predict` prints."""
    assert response.status_code == 200, response.text
    texts = io.StringIO(), io.StringIO()
    for frame, text in zip((pd.DataFrame(response.json()["predictions"]), expected), texts, strict=True):
        write_csv(frame, text)
        text.seek(0)
    pd.testing.assert_frame_equal(*map(pd.read_csv, texts), rtol=1e-6)


def test_a_table_comes_as_rows_as_a_body_or_in_a_form(client, models, data):
    expected, content = models["homes"].predict(path := data.folder / "homes.csv"), path.read_bytes()
    assert_same(client.post("/models/homes/predict", content=content, headers=CSV), expected)
    assert_same(client.post("/models/homes/predict", files={"file": content}), expected)
    response = client.post("/models/homes/predict", json={"rows": rows_of(data.homes)})
    assert_same(response, expected.assign(line=expected["line"] - 1))
    assert (response.json()["model"], response.json()["version"]) == ("homes", "1")


CELLS = {
    "area": st.floats(30, 170) | st.sampled_from([None, 90, "85.5", "1,5", "NA", "", "9 kg", "x", 1e7, True]),
    ZONE: st.sampled_from([None, "north", " NORTH ", "east", 1234, 1234.0, 1.5, "01234", "null", 10**30]),
    "garden": st.sampled_from([None, True, False, "true", 1, 0, "maybe"]),
}


@given(st.lists(st.fixed_dictionaries(CELLS), min_size=1, max_size=3))
def test_cells_are_read_and_refused_as_those_of_a_frame_are(client, models, rows):
    response = client.post("/models/homes/predict", json={"rows": rows})
    try:
        expected = models["homes"].predict(pd.DataFrame(rows, dtype=object))
    except UserError as error:
        assert (response.status_code, response.json()["column"]) == (422, error.column)
    else:
        assert_same(response, expected.set_axis(range(1, len(rows) + 1)).reset_index(names="line"))


def test_dates_free_text_and_classes(trained, serve, models, data, tmp_path):
    moods = ["a good and sunny", "a bad and rainy"]
    frame = pd.DataFrame({"remark": [f"it was {moods[at % 2]} day, number {at}" for at in range(200)]})
    frame["day"] = pd.date_range("2020-01-01", periods=200).astype(str)[[at * 37 % 200 for at in range(200)]]
    frame.assign(mood=["up", "down"] * 100).to_csv(path := tmp_path / "moods.csv", index=False)
    source = {"kind": "table", "path": str(path), "target": "mood", "features": ["remark", "day"]}
    dataset = load_source(parse_source(source | {"text": ["remark"]}), note=lambda _: None)
    model = trained(dataset, {"kind": "linear"}, {"steps": 20, "learning_rate": 0.05})[0]
    assert [column.type for column in model.schema.inputs] == ["text", "time"]
    rows = [*rows_of(frame[:3]), {"remark": None, "day": None}]
    with serve(Catalog(type(models)(moods=model))) as client:
        expected = model.predict(pd.DataFrame(rows, pd.RangeIndex(1, 5))).reset_index(names="line")
        assert_same(client.post("/models/moods/predict", json={"rows": rows}), expected)
        refusal = client.post("/models/moods/predict", json={"rows": [rows[0], rows[0] | {"day": "soon"}]})
    assert (refusal.status_code, refusal.json()["row"], refusal.json()["column"]) == (422, 2, "day")


def test_a_series_comes_with_its_future_or_beside_it(client, models, data):
    expected, url = models["sales"].predict(data.folder / "sales.csv"), "/models/sales/predict"
    history, future = data.sales.dropna(), data.sales[data.sales["sold"].isna()].drop(columns="sold")
    assert_same(client.post(url, json={"rows": rows_of(history) + rows_of(future)}), expected)
    apart = {"rows": rows_of(history), "future": rows_of(future), "steps": 2}
    assert_same(client.post(url, json=apart), expected.groupby("shop").head(2))
    files = {"file": history.to_csv(index=False), "future": future.to_csv(index=False)}
    assert_same(client.post(url + "?steps=1", files=files), expected.groupby("shop").head(1))
    assert client.post(url, json={"rows": rows_of(history)}).status_code == 422


def test_images_keep_their_order_and_their_names_are_no_paths(client, models, data):
    paths, url = (
        [data.folder / "bars/side 1/1.png", data.folder / "bars/side 0/0.png"],
        "/models/bars/predict",
    )
    expected, names = pd.concat(map(models["bars"].predict, paths)), ["../z.png", "a"]
    files = [("file", (name, path.read_bytes())) for name, path in zip(names, paths, strict=True)]
    assert_same(client.post(url, files=files), expected.assign(file=names))
    rows = [{"file": path.name, "image": base64.b64encode(path.read_bytes()).decode()} for path in paths]
    assert_same(client.post(url, json={"rows": rows}), expected)
    alone = client.post(url, content=paths[0].read_bytes(), headers={"Content-Type": "image/png"})
    assert_same(alone, expected[:1].assign(file="image"))
    refusal = client.post(url, files=[files[0], ("file", ("b.png", b"text"))]).json()
    assert refusal["detail"].startswith("b.png cannot be read") and refusal["row"] == 2


@pytest.mark.parametrize(
    ("row", "column", "words"),
    [
        (ROW | {"area": "large"}, "area", "'large' is not a number"),
        (ROW | {"area": [1]}, "area", "list or object"),
        ({"area": 90, "garden": False}, ZONE, "left out"),
    ],
)
def test_a_bad_row_is_named_with_its_column(client, row, column, words):
    response = client.post("/models/homes/predict", json={"rows": [ROW | {"other": [1]}, row, ROW]})
    found = response.json()
    assert (response.status_code, found["row"], found["column"]) == (422, 2, column)
    assert f"column {column!r}, row 2" in found["detail"] and words in found["detail"]


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"content": b"{"}, "not JSON (EOF while parsing an object at line 1"),
        ({"content": b'\xef\xbb\xbf{"rows": []}'}, "at least one row"),
        ({"content": b"[" * 10_000}, "not JSON"),
        ({"json": [ROW]}, "no `rows`"),
        ({"json": {"rows": []}}, "at least one row"),
        ({"json": {"rows": [ROW, 3]}}, "row 2 of `rows`"),
        ({"json": {"rows": [{}]}}, "no rows of data"),
        ({"json": {"rows": [{"area": 90}]}}, "no column"),
        ({"json": {"rows": [{str(at): 1} for at in range(4000)]}}, "cells"),
        ({"json": {"rows": [ROW], "steps": 2}}, "for a series"),
        ({"json": {"rows": [ROW], "forc": True}}, "unknown key 'forc'"),
        ({"json": {"rows": [ROW], "force": "perhaps"}}, "force: should be"),
        ({"json": {"rows": [ROW], "future": "params.yaml"}}, "`future` should be a list"),
        ({"json": {"rows": [ROW]}, "params": {"future": "params.yaml"}}, "goes in the body"),
        ({"content": b"", "headers": CSV}, "the request: "),
        ({"content": gzip.compress(b"area\n1\n"), "headers": CSV}, "not plain CSV"),
        ({"files": [("file", b"a\n1\n")] * 2}, "one CSV file"),
    ],
)
def test_a_bad_request_is_told_why(client, request_, words):
    response = client.post("/models/homes/predict", **request_)
    assert response.status_code == 422 and words in response.json()["detail"], response.text


def test_data_unlike_training_is_refused_unless_forced_and_nothing_is_logged(client, capfd):
    request = {"json": {"rows": [ROW | {"area": 123456, ZONE: "secret"}]}}
    refusal = client.post("/models/homes/predict", **request).json()
    assert (refusal["row"], refusal["column"]) == (1, "area")
    notes = " ".join(client.post("/models/homes/predict?force=True", **request).json()["notes"])
    assert "123456 on row 1" in notes and "'secret'" in notes
    assert client.post("/models/homes/predict?missing=123456", **request).status_code == 200
    assert capfd.readouterr() == ("", "")


def test_a_faulty_form_is_not_logged(client, caplog):
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert client.post("/models/homes/predict", content=b"--x\r\na b\r\n", headers=form).status_code == 400
    assert not caplog.records


def test_a_failure_is_logged_without_its_message(client, catalog, monkeypatch, capfd):
    monkeypatch.setattr(catalog.held["homes"].task, "arrays", lambda query: int("secret"[:6]))
    assert client.post("/models/homes/predict", json={"rows": [ROW]}).status_code == 500
    assert capfd.readouterr().err.endswith("\nValueError\n")


def test_the_description_fits_real_requests_and_answers(client, data):
    paths = client.get("/openapi.json").json()["paths"]
    image = base64.b64encode((data.folder / "bars/side 0/0.png").read_bytes()).decode()
    samples = {"homes": [ROW | {"HomeID": "a", "garden": "True"}], "sales": rows_of(data.sales)}
    for name, rows in (samples | {"bars": [{"image": image}]}).items():
        operation = paths[url := f"/models/{name}/predict"]["post"]
        sent, got = (
            part["content"]["application/json"]["schema"]
            for part in (operation["requestBody"], operation["responses"]["200"])
        )
        jsonschema.validate({"rows": rows}, sent)
        assert not jsonschema.Draft202012Validator(sent).is_valid({"rows": [{}]})
        jsonschema.validate(answer := client.post(url, json={"rows": rows}).json(), got)
        assert list(got["properties"]["predictions"]["items"]["properties"]) == list(answer["predictions"][0])


@pytest.fixture(scope="module")
def exports(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for name in models:
        models[name].export(folder / name)
    return folder


def test_an_export_answers_the_same_with_no_workspace(serve, models, data, exports, monkeypatch):
    monkeypatch.chdir(exports)
    with serve(open_catalog([], list(exports.iterdir()))) as client:
        for name, file in {"homes": "homes.csv", "sales": "sales.csv", "bars": "bars/side 0/0.png"}.items():
            upload = {"file": ((path := data.folder / file).name, path.read_bytes())}
            assert_same(client.post(f"/models/{name}/predict", files=upload), models[name].predict(path))


def test_the_command_serves_an_export_outside_a_workspace(exports, monkeypatch, capsys):
    monkeypatch.chdir(exports)
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)
    assert [main(["serve", *folders, "--port", "0"]) for folders in (["homes"], [])] == [0, 1]
    printed = "".join(capsys.readouterr())
    assert "homes: serving version" in printed and "or name an export's folder" in printed


@pytest.mark.parametrize("mine", ["site", "site/.env", "site/.git/HEAD", "site/assets/logo.png"])
def test_an_export_replaces_nothing_but_an_export(models, tmp_path, mine):
    (path := tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    with pytest.raises(UserError, match="name a new folder"):
        models["homes"].export(tmp_path / "site")
    assert path.read_text() == "mine"


def test_an_image_whose_name_is_not_utf8_gets_an_answer(models, data, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.png")).write_bytes((data.folder / "bars/side 0/0.png").read_bytes())
    assert models["bars"].predict(tmp_path)["file"].tolist() == [r"caf\xe9.png"]


def test_a_forecast_s_export_takes_text_and_names_its_outputs(models, data, exports):
    from tensorrail.models.backend import tf

    rows = data.sales[data.sales["shop"] == "a"].tail(13)
    padded = {"sold": [[*[np.nan] * 4, *rows["sold"]]], "event": [[*[""] * 4, *rows["event"].str.upper()]]}
    exported = tf.saved_model.load(str(exports / "sales"))
    outputs, expected = exported.predict(padded), models["sales"].predict(rows).loc[:, "forecast":]
    np.testing.assert_allclose(outputs["prediction"][0], expected, rtol=1e-6)
    np.testing.assert_allclose(np.transpose([outputs[name][0] for name in expected]), expected, rtol=1e-6)


@pytest.mark.parametrize("key", [*Reading.model_fields, "steps", "force", "self", "\0"])
def test_no_odd_option_is_an_error_of_the_server(client, key):
    values = ["\0", "utf-8\0", "", "²", "9" * 5000, "(", "hex", "idna", "undefined", "punycode", "utf-32"]
    file = pd.DataFrame([ROW]).to_csv(index=False)
    for value in values:
        as_file = client.post("/models/homes/predict", content=file, headers=CSV, params={key: value})
        assert as_file.status_code in (200, 422), (value, as_file.text)
    for value in [*values[:2], ["\0"], 10**30, -1, None, {}]:
        as_rows = client.post("/models/homes/predict", json={"rows": [ROW], key: value})
        assert as_rows.status_code in (200, 422), (value, as_rows.text)
