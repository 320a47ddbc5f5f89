"""A sweep's presence on a Dask worker: its files, and a trainer process for each busy thread.

The worker itself never imports the code that it is sent. So it can serve sweep after sweep, from any
workspace, without mixing them, and a trial that crashes does not take it down.

This module travels by value to machines that don't have the project: it must import none of it.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Worker, WorkerPlugin

TRAINER = "tensorrail.orchestration.sweeps.trainer"  # The bundle's copy, which comes first on the path.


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
        self._processes: dict[int, subprocess.Popen[str]] = {}
        self._lock, self._ended = threading.Lock(), False
        self._folder = Path(tempfile.mkdtemp(prefix="sweep-", dir=worker.local_directory))
        for name, content in self._files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        self._files = {}

    def teardown(self, worker: Worker) -> None:
        with self._lock:
            self._ended = True
        for process in self._processes.values():
            process.kill()
            process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def train(self, request: str) -> dict[str, Any]:
        """Put a request to this thread's trainer. If that dies this raises, so that Dask tries again."""
        process = self._trainer()
        assert process.stdin and process.stdout
        print(request, file=process.stdin, flush=True)
        if answer := process.stdout.readline():
            return json.loads(answer)
        status = process.wait()
        last_words = self._log().read_text(errors="replace").strip().rpartition("\n")[2]
        cause = "it was killed, perhaps for lack of memory" if status == -9 else last_words
        raise RuntimeError(f"the training process ended with status {status}: {cause}")

    def _trainer(self) -> subprocess.Popen[str]:
        thread = threading.get_ident()
        with self._lock:
            if self._ended:
                raise RuntimeError("the sweep has ended")
            if thread not in self._processes or self._processes[thread].poll() is not None:
                self._check_libraries()
                self._processes[thread] = self._start()
            return self._processes[thread]

    def _check_libraries(self) -> None:
        for library, wanted in self._libraries.items():
            if (found := version(library)) != wanted:
                raise RuntimeError(f"a worker has {library} {found}; install {wanted}, as in the workspace")

    def _start(self) -> subprocess.Popen[str]:
        threads = self._threads or os.environ.get("TENSORRAIL_THREADS") or 1
        search_path = os.pathsep.join(filter(None, [str(self._folder), os.environ.get("PYTHONPATH")]))
        variables = {"TENSORRAIL_THREADS": str(threads), "PYTHONPATH": search_path}
        if self._gpus:
            place = [*self._processes, threading.get_ident()].index(threading.get_ident())
            variables["CUDA_VISIBLE_DEVICES"] = self._gpus[place % len(self._gpus)]
        with self._log().open("w") as log:
            return subprocess.Popen(
                [sys.executable, "-m", TRAINER],
                cwd=self._folder,
                env=os.environ | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C is for the worker, which then ends its trainers.
            )

    def _log(self) -> Path:
        return self._folder / f"trainer-{threading.get_ident()}.log"
