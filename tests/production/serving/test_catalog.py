"""A running server follows promotions, rollbacks, builds and exports."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tensorrail.cli.main import main
from tensorrail.errors import UserError
from tensorrail.production import in_use
from tensorrail.production.serving import catalog
from tensorrail.production.serving.server import open_catalog


@pytest.fixture
def versions(built, monkeypatch):
    """What each of the two builds answers for one row, by its version."""
    monkeypatch.chdir(built.root)
    loaded = [in_use.load_with_version(name) for name in ("first", "second")]
    return {
        version: pytest.approx(model.predict(pd.DataFrame({"x": [0.5]}))["prediction"][0])
        for version, model in loaded
    }


def ask(client, name="first"):
    answer = client.post(f"/models/{name}/predict", json={"rows": [{"x": 0.5}]}).raise_for_status().json()
    return answer["version"], answer["predictions"][0]["prediction"]


def test_no_request_is_lost_or_mixed_and_the_next_one_has_the_new_model(serve, versions):
    (first, second), done = versions, threading.Event()
    with serve(open_catalog(["first"], [])) as client, ThreadPoolExecutor(3) as pool:

        def keep_asking():
            while not done.wait(0.02):
                version, prediction = ask(client)
                assert prediction == versions[version]

        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            assert main(["promote", "first", "--force"]) == 0
            assert main(["promote", "first", "--from", "second", "--force"]) == 0
            assert ask(client) == (second, versions[second])
            for flags, version in (([], second), (["--latest"], first)):
                pd.DataFrame({"x": [0.5]}).to_csv("new.csv", index=False)
                assert main(["predict", "first", "new.csv", "--output", "out.parquet", *flags]) == 0
                assert pd.read_parquet("out.parquet")["prediction"][0] == versions[version]
            assert main(["rollback", "first"]) == 0
            assert ask(client) == (first, versions[first])
        finally:
            done.set()
        assert [each.exception() for each in clients] == [None] * 3
        assert client.post("/models/second/predict", json={"rows": [{"x": 0.5}]}).status_code == 404


def test_a_missing_or_damaged_model_goes_on_answering_until_it_is_withdrawn(
    serve, versions, built, monkeypatch
):
    (first, second), models = versions, built.root / "models"
    monkeypatch.setattr(catalog, "RETRY_SECONDS", 0)
    with serve(open_catalog([], [])) as client:
        shutil.rmtree(models / "first")
        assert (
            ask(client)[0] == first
            and "no model on disk" in client.get("/models").json()["problems"]["first"]
        )
        shutil.copytree(models / "second", models / "first", ignore=shutil.ignore_patterns("model.json"))
        assert ask(client)[0] == first and "damaged" in client.get("/models").json()["problems"]["first"]
        shutil.copy(models / "second/model.json", models / "first")
        assert ask(client) == (second, versions[second]) and not client.get("/models").json()["problems"]
        shutil.copytree(models / "second", models / "third")
        assert ask(client, "third")[0] == second
        shutil.rmtree(models / "third")  # It is in no params.yaml either, as after `tensorrail remove`.
        assert client.post("/models/third/predict", json={"rows": [{"x": 0.5}]}).status_code == 404


def test_the_highest_numbered_export_answers_under_the_experiment_s_name(serve, versions, built, tmp_path):
    (first, second), base = versions, tmp_path / "served"
    assert main(["export", "first", str(base), "--numbered"]) == 0
    (base / "1").rename(base / "9")
    with serve(open_catalog([], [base])) as client:
        assert ask(client) == (first, versions[first])
        assert main(["export", "second", str(base), "--numbered"]) == 0
        assert ask(client) == (second, versions[second]) and (base / "10/saved_model.pb").is_file()
    assert main(["export", "first", str(base / "10"), "--numbered"]) == 1
    (base / "10/saved_model.pb").write_bytes(b"cut off")
    for folder, words in ((base, "damaged"), (built.root, "not a whole export")):
        with pytest.raises(UserError, match=words):
            open_catalog([], [folder])
