"""A build's fork server. It runs `python -m stages.STAGE`, and leaves other commands to the shell."""

import multiprocessing
import os
import re
import shlex
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path

from tensorrail import process
from tensorrail.orchestration.fork_request import request_fork
from tensorrail.orchestration.fork_server import serve

# Words as DVC quotes them, in which a shell has nothing to expand or redirect.
STAGE_COMMAND = re.compile(
    r"""python -m stages\.(?:ingest|normalize|window|train|evaluate) (?:[\w @%+=:,./-]|'[^']*'|"'")*"""
)
# In the order that stages need them.
LOADED_LATER = (
    "tensorrail.workspace.stage",
    "scipy.special",
    "tensorrail.evaluation.style",
    "matplotlib.backends.backend_agg",
    "tensorrail.data.sources.load",
)


class StageForks:
    """The way to the server, from the process that started it or from any fork of that."""

    def __init__(self, server: socket.socket) -> None:
        self._server = server

    def run(self, command: str, folder: Path, variables: Mapping[str, str]) -> int | None:
        """Run a stage's command with our streams. Gives its exit status, or None if the shell must run it."""
        if STAGE_COMMAND.fullmatch(command) and folder == Path.cwd():
            with (
                suppress(EOFError, ConnectionError),
                request_fork(self._server, shlex.split(command)[2:], variables, (0, 1, 2)) as ending,
            ):
                return ending.recv()
        return None


@contextmanager
def stage_forks(root: Path) -> Iterator[StageForks | None]:
    """Enter it before starting a thread or taking a lock. None where no stage could be forked."""
    graph = root / "dvc.yaml"
    if not graph.is_file() or b"python -m stages." not in graph.read_bytes():
        yield None
        return
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            (
                server := multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours))
            ).start()
        try:
            yield StageForks(ours)
        finally:
            server.kill()
            server.join()


def _serve(requests: socket.socket, other_end: socket.socket) -> None:
    other_end.close()
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    if process.cores() == 1:  # With no core to spare, a build that has nothing to do would wait for this.
        wait([requests])
    serve(requests, LOADED_LATER)
