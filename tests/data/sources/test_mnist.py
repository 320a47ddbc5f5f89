import gzip
import hashlib
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from tensorrail.data.sources.load import load_source
from tensorrail.data.sources.mnist import FILES
from tensorrail.errors import DownloadError, UserError
from tensorrail.settings.dataset import MnistSource

IMAGES = np.arange(6 * 4 * 4, dtype=np.uint8).reshape(6, 4, 4)
LABELS = np.array([0, 1, 2, 0, 1, 2], np.uint8)
CONTENT = {
    name: bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()
    for name, array in zip(FILES, (IMAGES[:4], LABELS[:4], IMAGES[4:], LABELS[4:]), strict=True)
}


class Mirrors(BaseHTTPRequestHandler):
    """The first part of a path says how that mirror behaves."""

    def do_GET(self):
        _, mirror, name = self.path.split("/")
        good = gzip.compress(CONTENT[name.removesuffix(".gz")])
        body = {
            "html": b"<!DOCTYPE html><p>Sign in",
            "wrong": gzip.compress(b"other"),
            "short": good[:20],
        }.get(mirror, good)
        self.send_response(404 if mirror == "gone" else 200)
        self.send_header("Content-Length", str(len(body) + 99 * (mirror == "cut")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirrors)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def load(*mirrors):
        manifest = {
            "mirrors": [f"http://127.0.0.1:{server.server_port}/{mirror}" for mirror in mirrors],
            "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in CONTENT.items()},
        }
        (tmp_path / "mnist.yaml").write_text(json.dumps(manifest))
        return load_source(MnistSource(kind="mnist", path="mnist.yaml"))

    yield load
    server.shutdown()
    server.server_close()


def test_each_mirror_is_tried_and_a_verified_copy_is_kept(download):
    dataset = download("gone", "html", "cut", "wrong", "good")
    assert (dataset.values[..., 0] == IMAGES).all()
    assert dataset.parts.tolist() == [0, 0, 0, 0, 2, 2]
    assert (download("gone").targets == LABELS).all()


@pytest.mark.parametrize(
    ("mirror", "cause"),
    [
        ("gone", "status 404"),
        ("html", "an HTML page"),
        ("cut", "cut off"),
        ("short", "cut off"),
        ("wrong", "checksum"),
    ],
)
def test_a_bad_download_is_refused_and_leaves_nothing(download, tmp_path, mirror, cause):
    with pytest.raises(DownloadError, match=cause):
        download(mirror)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["mnist.yaml"]


def test_a_folder_of_plain_files_works_unless_one_is_cut_off(tmp_path):
    for name, content in CONTENT.items():
        (tmp_path / name).write_bytes(content)
    source = MnistSource(kind="mnist", path=str(tmp_path))
    assert load_source(source).schema.classes == ["0", "1", "2"]
    (tmp_path / FILES[0]).write_bytes(CONTENT[FILES[0]][:-1])
    with pytest.raises(UserError, match="cut off"):
        load_source(source)
