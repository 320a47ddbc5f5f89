"""Where this workspace is, and how to run git and DVC in it."""

import os
import subprocess
import sys
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.workspace.root import find_root

ROOT = find_root() or Path.cwd()
PARAMS = ROOT / "params.yaml"
STATE = ROOT / ".tensorrail"


def environment() -> dict[str, str]:
    """This process's environment, with `python` and `dvc` meaning those installed beside tensorrail."""
    return {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}


def call(*command: str) -> str:
    """Run a command at the workspace's root and return its output."""
    done = subprocess.run(command, cwd=ROOT, env=environment(), capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"{' '.join(command[:2])}: {' '.join((done.stderr or done.stdout).split())}")
    return done.stdout
