"""Child processes that end with their parent, however the parent ends.

Run as a script, this file leads a new process group and starts the command in it. Its standard input
is a pipe that only the parent holds, so even `kill -9` of the parent shows here as the end of input.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

GRACE_SECONDS = 4


@contextmanager
def supervised(
    command: Sequence[str], own_session: bool = True, **options: Any
) -> Iterator[subprocess.Popen[str]]:
    """Run `command` with `Popen`'s options. On leaving, it and all that it started have ended.

    In its own session it can't wait for an answer from the terminal. In ours, it shares our part of the
    cores: Linux may divide them among sessions before it looks at niceness.
    """
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, *command],
        stdin=subprocess.PIPE,
        text=True,
        start_new_session=own_session,
        process_group=None if own_session else 0,
        **options,
    )
    try:
        yield process
    finally:
        assert process.stdin
        process.stdin.close()
        process.wait()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _supervise(command: Sequence[str]) -> None:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, close_fds=False)
    over = threading.Event()

    def watch(wait: Any) -> None:
        wait()
        over.set()

    signal.signal(signal.SIGTERM, lambda *_: over.set())
    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=watch, args=[wait], daemon=True).start()
    over.wait()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        child.wait(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _supervise(sys.argv[1:])
