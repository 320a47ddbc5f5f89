"""A workspace with the real pipelines, git, DVC and Prefect, and stages that take no time."""

import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from PIL import Image

PATIENCE_SECONDS = 120


class Toy:
    def __init__(self, workspace):
        self.root, self.env, self.commit = workspace.root, workspace.environment, workspace.commit
        self._workspace = workspace
        for name in [name for name in self.env if name.startswith("PREFECT")]:
            del self.env[name]
        self.env["PREFECT_WORKER_QUERY_SECONDS"] = "0.5"  # Or each run waits up to 5 s to start.

    def __truediv__(self, path):
        return self.root / path

    def run(self, *command, code=0):
        """All that the command printed, once it has exited with `code`."""
        done = self._workspace.run(*command, check=False)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def python(self, code):
        return self._workspace.run("python", "-c", code).stdout.strip()

    def edit(self, path, old, new):
        text = (self / path).read_text()
        assert old in text
        (self / path).write_text(text.replace(old, new))

    def started(self):
        """The stages whose commands have started, in order."""
        return [line.split()[0] for line in (self / "control/trace").read_text().splitlines()]

    def processes(self):
        """The command lines of live processes that work in this folder."""
        found = [process.info for process in psutil.process_iter(["cwd", "cmdline"])]
        return [info["cmdline"] or [] for info in found if info["cwd"] == str(self.root.resolve())]

    @contextmanager
    def background(self, *command):
        """Yields the process; its `output()` is what it has printed so far."""
        log = self / f"control/{time.monotonic_ns()}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdout=file,
                stderr=file,
                # A test runner that was started in the background passes on an ignored SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.output = log.read_text
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            finally:
                process.kill()

    @contextmanager
    def ui(self):
        """Run `tensorrail ui`, and yield a client of its API that knows the password."""
        with self.background("tensorrail", "ui", "--port", "0") as process:
            self.wait_until(lambda: "Ctrl-C" in process.output() or process.poll() is not None)
            address = re.search(r"UI is at (\S+)", process.output())
            assert address, process.output()
            password = (self / ".tensorrail/prefect/password").read_text().strip()
            with httpx.Client(
                base_url=f"{address[1]}/api",
                auth=tuple(password.split(":")),
                timeout=60,
            ) as api:
                yield api

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.3)
        return found


@pytest.fixture(scope="session")
def make_toy(new_workspace, tmp_path_factory):
    workspace = new_workspace()
    template = Toy(workspace)
    shutil.copytree(Path(__file__).with_name("toy"), template.root, dirs_exist_ok=True)
    # Under its real name, DVC would take it for part of the project's own pipeline.
    (template / "graph.yaml").replace(template / "dvc.yaml")
    for folder in ("control", "data/raw"):
        (template / folder).mkdir(parents=True)
    (template / "control/.gitignore").write_text("*")
    (template / "control/trace").touch()
    (template / "data/raw/sales.csv").write_text("x,y\n" + "".join(f"{x / 4},{x % 7}\n" for x in range(49)))
    Image.new("RGB", (64, 48), "teal").save(template / "plot.png")
    template.run("dvc", "add", "data/raw/sales.csv")
    template.commit()
    return lambda: Toy(workspace.copy(tmp_path_factory.mktemp("toy") / "my work"))


@pytest.fixture
def toy(make_toy):
    return make_toy()


class Publisher(BaseHTTPRequestHandler):
    """Sends neither an ETag nor a length, so only the content can tell of a change."""

    def do_GET(self):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)


@pytest.fixture
def publisher(toy):
    """The server that the toy's data comes from. Set its `status` and `body`."""
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.status, server.body = 200, (toy / "data/raw/sales.csv").read_bytes()
        toy.edit(
            "params.yaml", "target: y", f"target: y, url: 'http://127.0.0.1:{server.server_port}/sales.csv'"
        )
        (toy / ".tensorrail").mkdir(exist_ok=True)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()
