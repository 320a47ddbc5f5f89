"""Find the workspace above the current folder and hand over to its command line."""

import importlib
import sys
from pathlib import Path


def main() -> int:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "dvc.yaml").is_file() and (folder / "pipelines" / "cli.py").is_file():
            sys.path.insert(0, str(folder))
            return importlib.import_module("pipelines.cli").main()
    print("error: this folder is not in a workspace; make one with `tensorrail init DIR`", file=sys.stderr)
    return 1
