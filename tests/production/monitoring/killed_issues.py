"""Issue in copies of the current workspace, each killed before another of its changes to the record.

    python killed_issues.py FOLDER NAME

The copies are left in FOLDER. The last is the one that ran to its end.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import tensorrail.production.monitoring.table_batch  # noqa: F401 (imported once, for all the forks)
from tensorrail.production.monitoring import record
from tensorrail.production.monitoring.issuing import issue


def die_at(moment: int) -> None:
    count = itertools.count()

    def hook(event: str, details: tuple) -> None:
        if event == "os.rename" and next(count) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


suffix = record.clone_suffix()
record.clone_suffix = lambda: suffix  # The copies stand for this one workspace.
for moment in itertools.count():
    copy = shutil.copytree(".", Path(sys.argv[1], f"{moment:02}"))
    if not (child := os.fork()):
        os.chdir(copy)
        die_at(moment)
        os._exit(int(not issue(sys.argv[2]).new))
    if not os.WIFSIGNALED(status := os.waitpid(child, 0)[1]):
        sys.exit(os.waitstatus_to_exitcode(status))
