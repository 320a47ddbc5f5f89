"""An empty workspace, and commands that run in it within this process."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tensorrail.cli.main import main
from tensorrail.errors import DownloadError


@pytest.fixture(scope="session")
def _empty(new_workspace):
    return new_workspace("datasets: {}\n\nexperiments: {}\n")


@pytest.fixture
def work(_empty, tmp_path, monkeypatch):
    workspace = _empty.copy(tmp_path / "work")
    monkeypatch.chdir(workspace.root)
    monkeypatch.setenv("PYTHONPATH", workspace.environment["PYTHONPATH"])
    monkeypatch.setattr(DownloadError, "retry_delays_seconds", (0, 0))
    return workspace


@pytest.fixture
def cli(work, capfd):
    """Gives what the command printed, once its exit status is checked."""

    def run(*arguments, status=0):
        found = main(list(map(str, arguments)))
        printed = "".join(capfd.readouterr())
        assert found == status, printed
        return printed

    return run


class Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Set its `status` and `text`."""
    with HTTPServer(("127.0.0.1", 0), Exporter) as server:
        server.status, server.url = 200, f"http://127.0.0.1:{server.server_port}/export.csv"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
