"""Point Prefect at a server: the user's own, this workspace's running one, or one started here.

Prefect reads its settings when it is imported, so enter one of these before importing it.
"""

import os
import re
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tensorrail.errors import UserError
from tensorrail.orchestration.prefect_internals import FOR_ONE_RUN, SERVER_FACTORY, send_backlog
from tensorrail.orchestration.programs import environment
from tensorrail.orchestration.supervisor import supervised
from tensorrail.process import long_lived_objects
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

# From the workspace's root, which becomes the current folder on entering a server.
HOME = paths.SCRATCH / "prefect"
PASSWORD = HOME / "password"
ADDRESS = HOME / "address"
UI_LOCK = HOME / "ui.lock"
LOG = HOME / "server.log"
HOST = "127.0.0.1"

# Runs go, with their logs and artifacts, after Prefect's retention period of 90 days.
FOR_THE_UI = {"PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs"}


@contextmanager
def server_for_run(meanwhile: AbstractContextManager[Any] | None = None) -> Iterator[Any]:
    """A server for flows called in this process. Prefect's own logging stays off the terminal.

    A server takes seconds to start, and `meanwhile` is entered in that time. What that gives is yielded.
    """
    users_own = _enter_workspace()
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        if not users_own:
            if _ui_is_running() and (address := ADDRESS.read_text()):
                _connect(address)
            else:
                stack.enter_context(_serve(port=0, settings=FOR_ONE_RUN))
        made = meanwhile and stack.enter_context(meanwhile)
        stack.enter_context(_reachable(users_own))
        stack.callback(send_backlog)
        yield made


@contextmanager
def server_for_ui(port: int) -> Iterator[subprocess.Popen[str] | None]:
    """A server with its UI and scheduler. Yields its process, or None if it is the user's own."""
    users_own, process = _enter_workspace(), None
    if _ui_is_running():
        raise UserError(f"`tensorrail ui` is running already in this workspace {ADDRESS.read_text()}".strip())
    ADDRESS.write_text("")
    with FileLock(UI_LOCK), ExitStack() as stack:
        if not users_own:
            process = stack.enter_context(_serve(port, settings=FOR_THE_UI))
            ADDRESS.write_text(os.environ["PREFECT_API_URL"].removesuffix("/api"))
        stack.enter_context(_reachable(users_own))
        yield process


def kept(path: Path, make: Callable[[], str]) -> str:
    """The text in `path`, which is made on first use and readable by its owner alone."""
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(f"{make()}\n")
    return path.read_text().strip()


def workspace_name() -> str:
    """A lasting name for the work pool, deployments and plots, so that workspaces can share a server."""
    folder = "-".join(re.findall(r"[a-z0-9]+", root().name.lower().removeprefix("prefect"))) or "workspace"
    (root() / HOME).mkdir(mode=0o700, parents=True, exist_ok=True)
    return kept(root() / HOME / "name", lambda: f"{folder}-{secrets.token_hex(2)}")


def _enter_workspace() -> bool:
    """Keep Prefect's state here, and say whether the user has named a server."""
    os.chdir(root())  # Prefect looks for prefect.toml in the current folder.
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ.update(PREFECT_HOME=str(HOME.absolute()), DO_NOT_TRACK="1")
    return bool(os.environ.get("PREFECT_API_URL"))


def _ui_is_running() -> bool:
    try:
        with FileLock(UI_LOCK, blocking=False):
            return False
    except Timeout:
        return True


def _connect(address: str) -> None:
    password = kept(PASSWORD, lambda: f"admin:{secrets.token_urlsafe(18)}")
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), HOST]))
    os.environ.pop("PREFECT_API_KEY", None)
    os.environ.update(PREFECT_API_URL=f"{address}/api", PREFECT_API_AUTH_STRING=password, no_proxy=direct)


@contextmanager
def _serve(port: int, settings: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    # The socket listens before the server starts, so early requests wait instead of failing.
    with _listen(port) as listener, LOG.open("w") as log:
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        _connect(address)
        settings = settings | {
            "PREFECT_SERVER_API_AUTH_STRING": os.environ["PREFECT_API_AUTH_STRING"],
            "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
            # Relative, so that the page also works as localhost, or through a tunnel.
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(HOME.absolute() / "ui"),
        }
        command = [sys.executable, "-m", "uvicorn", "--factory", SERVER_FACTORY]
        command += ["--fd", str(listener.fileno()), "--log-level=warning", "--timeout-graceful-shutdown=1"]
        options = {"stdout": log, "stderr": log, "pass_fds": [listener.fileno()]}
        with supervised(command, own_session=False, env=environment() | settings, **options) as process:
            listener.close()
            yield process


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UserError(f"port {port} is in use or not allowed; choose another with --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _reachable(users_own: bool) -> Iterator[None]:
    """Import Prefect while the server starts, wait for it, and turn its loss into one line."""
    with long_lived_objects():
        import httpx
        from prefect.client.orchestration import get_client
        from prefect.exceptions import ObjectNotFound

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
        yield
    except ObjectNotFound as error:
        raise UserError("the run was deleted in Prefect's UI") from error
    except httpx.HTTPError as error:
        advice = "check PREFECT_API_URL and its password or key" if users_own else f"see {LOG.absolute()}"
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        raise UserError(f"can't use Prefect's server ({cause}); {advice}") from error
