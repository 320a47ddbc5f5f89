"""A process that imports the slow libraries once for a build, and forks to run each stage's script.

The fork runs what `python -m stages.STAGE` would. Any other command, and any that the server declines, is
left to the shell. The standard library's `forkserver` does not fit: it serves only the process that started
it, and only once all its imports are done.
"""

import gc
import importlib
import multiprocessing
import os
import re
import runpy
import shlex
import socket
import sys
import sysconfig
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from tensorrail import process

# Words as DVC quotes them, in which a shell has nothing to expand or redirect.
STAGE_COMMAND = re.compile(
    r"""python -m stages\.(?:ingest|normalize|window|train|evaluate) (?:[\w @%+=:,./-]|'[^']*'|"'")*"""
)
BACKEND = "tensorrail.models.backend"
# In the order that stages need them. None may import the backend, which each fork sets up anew.
PRELOADED = (
    "tensorrail.workspace.stage",
    "tensorrail.settings.experiment",
    "tensorrail.data.storage.dataset",
    "pandas",
    "scipy.special",
    "matplotlib.figure",
    "matplotlib.backends.backend_agg",
    "tensorrail.data.sources.load",
)

_context = multiprocessing.get_context("fork")


class ForkServer:
    """The way to the server, from the process that started it or from any fork of that."""

    def __init__(self, requests: socket.socket) -> None:
        self._requests = requests

    def run(self, command: str, folder: Path, variables: Mapping[str, str]) -> int | None:
        """Run a stage's command with our output and errors. Gives its exit status, or None if declined."""
        if not STAGE_COMMAND.fullmatch(command) or folder != Path.cwd():
            return None
        ours, theirs = _context.Pipe()
        with ours, suppress(EOFError, ConnectionError):
            with theirs:
                socket.send_fds(self._requests, [b"."], [theirs.fileno(), 1, 2])
            ours.send((shlex.split(command)[2:], dict(variables)))
            return ours.recv()
        return None


@contextmanager
def fork_server(root: Path) -> Iterator[ForkServer | None]:
    """Enter it before starting a thread or taking a lock. None where no stage could be forked."""
    graph = root / "dvc.yaml"
    # Elsewhere, the system's own libraries are not safe to use in a fork.
    if sys.platform != "linux" or not graph.is_file() or b"python -m stages." not in graph.read_bytes():
        yield None
        return
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            (server := _context.Process(target=_serve, args=(theirs, ours))).start()
        try:
            yield ForkServer(ours)
        finally:
            server.kill()
            server.join()


def _serve(requests: socket.socket, other_end: socket.socket) -> None:
    """If an import fails this ends without a word, and the stage meets the same error in the shell."""
    started = time.time_ns()
    other_end.close()
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    process.claim()
    if process.cores() == 1:  # With no core to spare, a build that has nothing to do would wait for this.
        wait([requests])
    if importlib.import_module(BACKEND).GPU:  # Finding it started CUDA, which does not survive a fork.
        return
    to_load = list(PRELOADED)
    running: dict[BaseProcess, Connection] = {}
    while True:
        # With a timeout, since a process that a stage leaves behind holds the stage's sentinel open.
        ready = wait([requests, *(fork.sentinel for fork in running)], timeout=0 if to_load else 1)
        for fork in [fork for fork in running if fork.sentinel in ready or not fork.is_alive()]:
            fork.join()
            with running.pop(fork) as caller, suppress(ConnectionError):
                caller.send(fork.exitcode)
        if requests in ready:
            message, descriptors, _, _ = socket.recv_fds(requests, 1, 3)
            if not message:
                return
            caller, outputs = Connection(descriptors[0]), descriptors[1:]
            if _edited_since(started):
                caller.close()
            else:
                (fork := _context.Process(target=_run_stage, args=(requests, caller, outputs))).start()
                running[fork] = caller
            for descriptor in outputs:
                os.close(descriptor)
        elif to_load and not ready:
            importlib.import_module(to_load.pop(0))
            gc.freeze()  # Or each fork's collector would touch, and so copy, all that was imported.


def _edited_since(moment: int) -> bool:
    """Whether a module in memory may differ from its file: after an edit, or once a package was installed."""
    ours = [module for name, module in sys.modules.items() if name.split(".")[0] in ("tensorrail", "stages")]
    paths = [Path(sysconfig.get_path("platlib")), *(Path(str(module.__file__)) for module in ours)]
    return any(not path.exists() or path.stat().st_ctime_ns >= moment for path in paths)


def _run_stage(requests: socket.socket, caller: Connection, outputs: list[int]) -> None:
    requests.close()
    for descriptor, standard in zip(outputs, (1, 2), strict=True):
        os.dup2(descriptor, standard)
    sys.argv, variables = caller.recv()
    os.environ.update(variables)
    importlib.reload(sys.modules[BACKEND])  # For this stage's share of the cores.
    importlib.reload(importlib.import_module("stages"))  # For the time at which it started.
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
