"""Promote in copies of the current workspace, each killed before another of its changes to a file.

    python kills.py FOLDER STRIDE PROMOTE-ARGUMENTS...

The copies are left in FOLDER. The last is the one that ran to its end.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from tensorrail.cli.main import main
from tensorrail.production import promotion  # noqa: F401 (imported once, for all the forks)

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.link", "os.truncate"}


def die_at(moment: int) -> None:
    count = itertools.count()

    def hook(event: str, details: tuple) -> None:
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and next(count) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


for moment in itertools.count(0, int(sys.argv[2])):
    copy = shutil.copytree(".", Path(sys.argv[1], f"{moment:04}"))
    if not (child := os.fork()):
        os.chdir(copy)
        die_at(moment)
        os._exit(main(["promote", *sys.argv[3:]]))
    if not os.WIFSIGNALED(status := os.waitpid(child, 0)[1]):
        sys.exit(os.waitstatus_to_exitcode(status))
