"""Chronos-2 as a member, on tiny random weights; and how weights are found."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from tensorrail.data.sources.load import load_source
from tensorrail.errors import DownloadError, UserError
from tensorrail.models.predictor import Predictor
from tensorrail.models.pretrained.weights import CHRONOS_2, PublishedWeights, locate
from tensorrail.settings.dataset import Split
from tensorrail.settings.params import parse_source
from tensorrail.tasks.preparation import split_rows
from tensorrail.tasks.series.defaults import ForecastingDefaults as Defaults


@pytest.fixture(scope="module", params=[[], ["offer"]], ids=["alone", "known"])
def built(request, trained, tiny_chronos, tmp_path_factory):
    """Shops with 70, 20 and 45 days, and a plan for three more."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("chronos")
    days = pd.date_range("2020-01-01", periods=73)
    frame = pd.concat(
        pd.DataFrame({"shop": shop, "day": days[start:]}) for shop, start in enumerate((0, 50, 25))
    )
    frame["offer"] = random.choice(["none", "half"], len(frame))
    frame["sales"] = np.where(frame.day < days[70], random.normal(50, 5, len(frame)), np.nan)
    frame.to_csv(path := folder / "shops.csv", index=False)
    columns = {"time": "day", "target": "sales", "group": "shop", "known": request.param}
    dataset = load_source(parse_source({"kind": "series", "path": str(path), **columns}))
    settings = tiny_chronos | {"folder": str(shutil.copytree(tiny_chronos["folder"], folder / "weights"))}
    model, *_ = trained(
        dataset, settings, {"steps": 1, "refit": True}, {"length": 60, "horizon": 3, "padded": True}
    )
    model.save(folder / "model")
    return SimpleNamespace(
        folder=folder, frame=frame, model=model, forecast=model.predict(frame), known=request.param
    )


def test_the_weights_are_not_in_the_model_and_it_reloads(built):
    names = {path.name for path in (built.folder / "model").iterdir()}
    assert names == {"SHA256SUMS", "chronos.graph.pb", "model.json"}
    pd.testing.assert_frame_equal(Predictor.load(built.folder / "model").predict(built.frame), built.forecast)


def test_a_series_is_forecast_alike_alone_or_padded_among_others(built):
    alone = built.model.predict(built.frame[built.frame.shop == 1])
    np.testing.assert_allclose(alone.loc[:, "forecast":], built.forecast.loc[3:5, "forecast":], rtol=1e-5)


def test_the_plan_counts_if_it_is_known(built):
    frame = built.frame.copy()
    frame["offer"] = np.where(
        frame.sales.isna(), np.where(frame.offer == "none", "half", "none"), frame.offer
    )
    assert built.model.predict(frame).equals(built.forecast) != bool(built.known)


def test_a_known_column_that_never_varied_has_no_say(trained, tiny_chronos, tmp_path):
    frame = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=73), "holiday": np.arange(73) % 30 // 29}
    )
    frame["sales"] = pd.Series(np.random.default_rng(0).normal(50, 5, 70))
    frame.to_csv(path := tmp_path / "shop.csv", index=False)
    columns = {"time": "day", "target": "sales", "known": ["holiday"]}
    dataset = load_source(parse_source({"kind": "series", "path": str(path), **columns}))
    model, *_ = trained(dataset, tiny_chronos, {"steps": 1}, {"length": 30, "horizon": 3, "padded": True})
    new = frame[-8:]
    assert model.predict(new.assign(holiday=[0] * 7 + [1])).equals(model.predict(new))


def test_an_export_holds_the_weights(built):
    from tensorrail.models.backend import tf

    specs = built.model.export(built.folder / "export")
    span = built.frame[built.frame.shop == 0].tail(63)
    inputs = {name: span[name].to_numpy() for name in specs}
    loaded = tf.saved_model.load(str(built.folder / "export"))
    outputs = loaded.predict(
        {name: tf.constant([values], specs[name].dtype) for name, values in inputs.items()}
    )
    np.testing.assert_allclose(outputs["prediction"][0], built.forecast.loc[:2, "forecast":], rtol=1e-5)


def test_other_weights_or_none_are_refused(built):
    weights = built.folder / "weights/model.safetensors"
    content = weights.read_bytes()
    weights.write_bytes(content[:-1] + b"\x01")
    with pytest.raises(UserError, match="has the SHA-256"):
        Predictor.load(built.folder / "model")
    weights.unlink()
    with pytest.raises(UserError, match=r"model\.safetensors is missing"):
        Predictor.load(built.folder / "model")
    weights.write_bytes(content)


@pytest.fixture
def hub(tiny_chronos, tmp_path, monkeypatch):
    """A local stand-in that has the tiny weights at `revisions` of maker/tiny, and an empty cache."""
    content = Path(tiny_chronos["folder"], "model.safetensors").read_bytes()
    weights = PublishedWeights(sha256=tiny_chronos["sha256"], repository="maker/tiny", revision="a" * 40)
    state = SimpleNamespace(weights=weights, revisions=["a" * 40], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.requests.append(self)
            found = self.path in [f"/maker/tiny/resolve/{each}/model.safetensors" for each in state.revisions]
            self.send_response(200 if found else 404)
            headers = {"Content-Length": len(content), "ETag": weights.sha256, "X-Repo-Commit": "a" * 40}
            for name, value in headers.items() if found else ():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield state
        server.shutdown()


@pytest.mark.parametrize("revision", ["a" * 40, "main"], ids=["pinned", "mirror"])
def test_weights_are_downloaded_once_with_no_usage_data(hub, revision):
    hub.revisions = [revision]
    path = locate(hub.weights)
    assert "a" * 40 in hub.requests[0].path
    assert {request.path.rpartition("/")[2] for request in hub.requests} == {"model.safetensors"}
    assert not any(
        "agent/" in each.headers["User-Agent"] or each.headers["Authorization"] for each in hub.requests
    )
    hub.requests.clear()
    assert (locate(hub.weights), hub.requests) == (path, [])


def test_a_download_with_another_checksum_is_refused(hub):
    with pytest.raises(UserError, match="fail their checksum"):
        locate(hub.weights.model_copy(update={"sha256": "0" * 64}))


def test_without_the_hub_add_leaves_chronos_out_and_a_build_stops(hub, trained, daily, capsys):
    dataset = daily(np.arange(100))
    _, sections = Defaults().settings(split_rows(dataset, Split()), 3)
    assert list(sections["model"]["members"]) == ["global", "theta"]
    assert "Left out Chronos-2" in capsys.readouterr().out
    with pytest.raises(DownloadError, match=f"{CHRONOS_2.repository} can't be fetched"):
        trained(dataset, {"kind": "chronos"}, {"steps": 1})
