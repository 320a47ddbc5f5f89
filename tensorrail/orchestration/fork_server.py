"""A process that imports the slow libraries once, and forks to run each stage or trainer that is asked of it.

The standard library's `forkserver` does not fit: it serves only the process that started it, and only once
all its imports are done.
"""

import importlib
import multiprocessing
import os
import runpy
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from tensorrail import process

BACKEND = "tensorrail.models.backend"
# What every training needs besides. None may import the backend, which each fork sets up anew.
PRELOADED = ("tensorrail.settings.experiment", "tensorrail.data.storage.dataset", "pandas")
IDLE_SECONDS = 600  # A sweep that was killed can't tell the servers on its cluster to end.


def serve(requests: socket.socket, later: Sequence[str] = ()) -> None:
    """Answer `request_fork` until the other end closes. The modules `later` load while no request waits."""
    started = time.time_ns()
    process.claim()
    # Elsewhere than on Linux, the system's own libraries are not safe to use in a fork. Nor is CUDA.
    forkable = sys.platform == "linux" and _load(BACKEND, *PRELOADED) and not sys.modules[BACKEND].GPU
    to_load = list(later) if forkable else []
    running: dict[BaseProcess, Connection] = {}
    while running or to_load or wait([requests], IDLE_SECONDS):
        # With a timeout, since a process that a stage leaves behind holds the stage's sentinel open.
        ready = wait([requests, *(fork.sentinel for fork in running)], timeout=0 if to_load else 1)
        for fork in [fork for fork in running if fork.sentinel in ready or not fork.is_alive()]:
            fork.join()
            with running.pop(fork) as caller, suppress(ConnectionError):
                caller.send(fork.exitcode)
        if requests in ready:
            message, descriptors, _, _ = socket.recv_fds(requests, 1, 4)
            if not message:
                return
            caller, streams = Connection(descriptors[0]), descriptors[1:]
            arguments = (
                caller,
                streams,
                [requests, *running.values()],
                forkable and not _edited_since(started),
            )
            (fork := multiprocessing.get_context("fork").Process(target=_run, args=arguments)).start()
            running[fork] = caller
            for descriptor in streams:
                os.close(descriptor)
        elif to_load and not ready:
            _load(to_load.pop(0))


def _load(*modules: str) -> bool:
    """If an import fails, whatever needs that module meets the same error, and reports it."""
    with suppress(Exception), process.long_lived_objects():
        return all(map(importlib.import_module, modules))
    return False


def _edited_since(moment: int) -> bool:
    """Whether a module in memory may differ from its file: after an edit, or once a package was installed."""
    ours = [module for name, module in sys.modules.items() if name.split(".")[0] in ("tensorrail", "stages")]
    paths = [Path(sysconfig.get_path("platlib")), *(Path(str(module.__file__)) for module in ours)]
    return any(not path.exists() or path.stat().st_ctime_ns >= moment for path in paths)


def _run(
    caller: Connection, streams: list[int], others: list[socket.socket | Connection], keeps_modules: bool
) -> None:
    for other in others:  # Or their far ends would not notice the loss of the server.
        other.close()
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    sys.argv, variables = caller.recv()
    os.environ.update(variables)
    if not keeps_modules:
        caller.send(subprocess.call([sys.executable, "-m", *sys.argv]))  # Ahead of this fork's own status.
        return
    sys.stdin = os.fdopen(0)
    # The first takes this fork's share of the cores, and the second notes when it started.
    for name in sys.modules.keys() & {BACKEND, "stages"}:
        importlib.reload(sys.modules[name])
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
