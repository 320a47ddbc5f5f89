"""Run the programs that are installed beside tensorrail, and find the workspace's flows."""

import importlib
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from tensorrail.errors import UserError
from tensorrail.process import long_lived_objects
from tensorrail.workspace.root import root


def environment() -> dict[str, str]:
    """This process's environment, with `python` and `dvc` meaning those installed beside tensorrail."""
    return {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}


def call(*command: str) -> str:
    """Run a command at the workspace's root and return its output."""
    done = subprocess.run(command, cwd=root(), env=environment(), capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"{' '.join(command[:2])}: {' '.join((done.stderr or done.stdout).split())}")
    return done.stdout


def workspace_flows(name: str) -> ModuleType:
    """The workspace's own `pipelines/NAME.py`. It imports Prefect, so enter a server first."""
    if not (root() / "pipelines" / f"{name}.py").is_file():
        raise UserError(f"pipelines/{name}.py is missing; `tensorrail init --upgrade` writes it again")
    sys.path.insert(0, str(root()))
    with long_lived_objects():
        return importlib.import_module(f"pipelines.{name}")
