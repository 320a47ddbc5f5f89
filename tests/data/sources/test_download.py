import gzip
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tensorrail.data.sources.download import download
from tensorrail.errors import DownloadError

TEXT = b"x,y\n" + b"".join(b"%d,%d\n" % (row, row * row) for row in range(500))
PACKED = gzip.compress(TEXT)
ENCODED = [("Content-Encoding", "gzip")]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked = self.path
        headers, body = self.server.answer
        self.send_response(200)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        server.address = f"127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "headers", "body", "expected"),
    [
        ("a.csv", [("Content-Length", len(TEXT))] * 2, TEXT, TEXT),
        ("a.csv", ENCODED, PACKED, TEXT),
        ("a.csv.gz", ENCODED, PACKED, PACKED),
        ("a.csv.gz", ENCODED, gzip.compress(PACKED), PACKED),
    ],
    ids=["two lengths", "packed on the way", "gzip named as the encoding", "packed twice"],
)
def test_the_file_is_as_its_name_says(server, tmp_path, monkeypatch, name, headers, body, expected):
    server.answer = headers, body
    monkeypatch.setenv("TOKEN", "hunter2")
    download(f"http://{server.address}/{name}?token={{TOKEN}}", tmp_path / name)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: expected}
    assert server.asked == f"/{name}?token=hunter2"


@pytest.mark.parametrize(
    ("headers", "body", "cause"),
    [
        ([("Content-Length", 5), ("Content-Length", 6)], TEXT, "InvalidHeader"),
        ([("Content-Length", len(TEXT) + 1)], TEXT, "cut off"),
        (ENCODED, PACKED[:-200], "cut off"),
        (ENCODED, gzip.compress(b"<html>Sign in"), "an HTML page"),
    ],
    ids=["lengths that differ", "short", "a stream that ends early", "a page"],
)
def test_a_failure_keeps_the_old_file_and_shows_no_secret(server, tmp_path, headers, body, cause):
    server.answer = headers, body
    (path := tmp_path / "a.csv").write_text("old")
    url = f"http://me:hunter2@{server.address}/a.csv?token=hunter2"
    with pytest.raises(DownloadError, match=cause) as caught:
        download(url, path)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
