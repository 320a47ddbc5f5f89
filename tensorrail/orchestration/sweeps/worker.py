"""A sweep's presence on a Dask worker: its files, a fork server, and a trainer for each busy thread.

The worker itself never imports the code that it is sent. So it can serve sweep after sweep, from any
workspace, without mixing them, and a trial that crashes does not take it down.

This module travels by value to machines that don't have the project: it may import only modules that do too.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Worker, WorkerPlugin

from tensorrail.orchestration.fork_request import request_fork

# The bundle's copies, which come first on the path.
FORK_SERVER, TRAINER = "tensorrail.orchestration.fork_server", "tensorrail.orchestration.sweeps.trainer"


class _Trainer(NamedTuple):
    channel: socket.socket  # Its input and output.
    ending: Connection  # Gives its exit status.

    def has_ended(self) -> bool:
        return self.ending.closed or self.ending.poll()


class Trainers(WorkerPlugin):
    """Dask sends a plugin once to each worker, including those that join later."""

    def __init__(
        self,
        files: Mapping[str, bytes],
        libraries: Mapping[str, str],
        threads: int | None,
        gpus: Sequence[str] = (),
    ) -> None:
        """Trainers take the `gpus` in turn, one each. With none given, they see what the worker does."""
        self._files, self._libraries, self._threads = files, libraries, threads
        self._gpus = gpus

    def setup(self, worker: Worker) -> None:
        self._trainers: dict[int, _Trainer] = {}
        self._server: subprocess.Popen[bytes] | None = None
        self._lock, self._ended = threading.Lock(), False
        self._folder = Path(tempfile.mkdtemp(prefix="sweep-", dir=worker.local_directory))
        for name, content in self._files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        self._files = {}

    def teardown(self, worker: Worker) -> None:
        with self._lock:
            self._ended = True
        for trainer in self._trainers.values():
            with suppress(OSError):
                trainer.channel.shutdown(socket.SHUT_RDWR)
        if self._server and self._server.poll() is None:
            os.killpg(self._server.pid, signal.SIGKILL)  # Its trainers are in its group.
            self._server.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def train(self, request: str) -> dict[str, Any]:
        """Put a request to this thread's trainer. If that dies this raises, so that Dask tries again."""
        trainer = self._trainer()
        with suppress(ConnectionError), trainer.channel.makefile() as answers:
            trainer.channel.sendall(f"{request}\n".encode())
            if answer := answers.readline():
                return json.loads(answer)
        try:
            status = trainer.ending.recv()
        except (EOFError, ConnectionError):
            raise RuntimeError("the process that starts trainers has ended") from None
        finally:
            trainer.ending.close()
        last_words = self._log().read_text(errors="replace").strip().rpartition("\n")[2]
        cause = "it was killed, perhaps for lack of memory" if status == -9 else last_words
        raise RuntimeError(f"the training process ended with status {status}: {cause}")

    def _trainer(self) -> _Trainer:
        thread = threading.get_ident()
        with self._lock:
            if self._ended:
                raise RuntimeError("the sweep has ended")
            if thread not in self._trainers or self._trainers[thread].has_ended():
                self._check_libraries()
                self._trainers[thread] = self._start_trainer()
            return self._trainers[thread]

    def _check_libraries(self) -> None:
        for library, wanted in self._libraries.items():
            if (found := version(library)) != wanted:
                raise RuntimeError(f"a worker has {library} {found}; install {wanted}, as in the workspace")

    def _start_trainer(self) -> _Trainer:
        if not self._server or self._server.poll() is not None:
            self._start_server()
        variables = {"TENSORRAIL_THREADS": str(self._threads or os.environ.get("TENSORRAIL_THREADS") or 1)}
        if self._gpus:
            place = [*self._trainers, threading.get_ident()].index(threading.get_ident())
            variables["CUDA_VISIBLE_DEVICES"] = self._gpus[place % len(self._gpus)]
        ours, theirs = socket.socketpair()
        with theirs, self._log().open("w") as log:
            streams = theirs.fileno(), theirs.fileno(), log.fileno()
            return _Trainer(ours, request_fork(self._requests, [TRAINER], variables, streams))

    def _start_server(self) -> None:
        search_path = os.pathsep.join(filter(None, [str(self._folder), os.environ.get("PYTHONPATH")]))
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-m", FORK_SERVER, str(theirs.fileno())],
                cwd=self._folder,
                env=os.environ | {"PYTHONPATH": search_path},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the worker, which then ends its trainers.
            )

    def _log(self) -> Path:
        return self._folder / f"trainer-{threading.get_ident()}.log"
