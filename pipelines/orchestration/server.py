"""Point Prefect at a server: the user's own, this workspace's running one, or one started here.

Prefect reads its settings when it is imported, so enter one of these before importing it.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pipelines.orchestration.tether import tethered
from pipelines.workspace import ROOT, STATE, environment
from stages.errors import UserError

HOME = STATE / "prefect"
PASSWORD = HOME / "password"
ADDRESS = HOME / "address"
LOG = HOME / "server.log"
HOST = "127.0.0.1"

# A server that lives for one run needs only to record it.
FOR_ONE_RUN = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}


@contextmanager
def server_for_run() -> Iterator[None]:
    """A server for flows that are called in this process. Prefect's own logging stays off the terminal."""
    _enter_workspace()
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        if os.environ.get("PREFECT_API_URL"):
            pass
        elif _ui_is_running():
            _connect(ADDRESS.read_text())
        else:
            stack.enter_context(_serve(port=0, settings=FOR_ONE_RUN))
        _wait_for_server()
        stack.callback(_send_backlog)
        yield


@contextmanager
def server_for_ui(port: int) -> Iterator[subprocess.Popen[str] | None]:
    """A server with its UI and scheduler. Yields its process, or None if it is the user's own."""
    _enter_workspace()
    if os.environ.get("PREFECT_API_URL"):
        _wait_for_server()
        yield None
        return
    if _ui_is_running():
        raise UserError(f"this workspace's UI is running already, at {ADDRESS.read_text()}")
    with _serve(port, settings={}) as process, FileLock(HOME / "ui.lock"):
        _wait_for_server()
        yield process


def _send_backlog() -> None:
    """Task states and logs travel in the background. They must arrive before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=5)
    APILogWorker.drain_all(timeout=5)


def _wait_for_server() -> None:
    """Import Prefect, which takes about half as long as the server's start, and wait for the rest."""
    import httpx
    from prefect.client.orchestration import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (httpx.HTTPError, RuntimeError) as error:
        url = os.environ["PREFECT_API_URL"]
        ours = "PREFECT_SERVER_UI_API_URL" in os.environ
        advice = (
            f"see {LOG}" if ours else "check PREFECT_API_URL, and PREFECT_API_AUTH_STRING or PREFECT_API_KEY"
        )
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        raise UserError(f"can't use Prefect's server at {url} ({cause}); {advice}") from error


def kept(path: Path, make: Callable[[], str]) -> str:
    """The text in `path`, made on first use and readable by its owner alone."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as file, suppress(FileExistsError):
            print(make(), file=file, flush=True)
            path.hardlink_to(file.name)
    return path.read_text().strip()


def _enter_workspace() -> None:
    # Prefect looks for prefect.toml in the current folder.
    os.chdir(ROOT)
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ.update(PREFECT_HOME=str(HOME), DO_NOT_TRACK="1")


def _ui_is_running() -> bool:
    try:
        with FileLock(HOME / "ui.lock", blocking=False):
            return False
    except Timeout:
        return True


def _connect(address: str) -> None:
    password = kept(PASSWORD, lambda: f"admin:{secrets.token_urlsafe(18)}")
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
    os.environ.update(PREFECT_API_URL=f"{address}/api", PREFECT_API_AUTH_STRING=password, no_proxy=direct)
    # Relative, so that the page works under whichever name it was opened, such as localhost.
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"


@contextmanager
def _serve(port: int, settings: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    # The socket listens before the server starts, so early requests wait instead of failing.
    with _listen(port) as listener, LOG.open("w") as log:
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        _connect(address)
        if not settings:
            ADDRESS.write_text(address)
        settings = settings | {
            "PREFECT_SERVER_API_AUTH_STRING": os.environ["PREFECT_API_AUTH_STRING"],
            "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(HOME / "ui"),
        }
        command = [sys.executable, "-m", "uvicorn", "--factory", "prefect.server.api.server:create_app"]
        command += [
            "--fd",
            str(listener.fileno()),
            "--log-level",
            "warning",
            "--timeout-graceful-shutdown",
            "1",
        ]
        options = {"stdout": log, "stderr": log, "pass_fds": [listener.fileno()]}
        with tethered(command, env=environment() | settings, **options) as process:
            listener.close()
            yield process


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UserError(f"port {port} is in use or not allowed; choose another with --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
