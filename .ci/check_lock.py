"""Fail when dvc.lock or a committed metrics.json is stale against the code, the settings or the samples.

It compares hashes and trains nothing: it needs no cache, and another processor may give other bytes.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tensorrail.orchestration.dvc_internals import PRELIMINARY, open_pipeline, stale_stage_names
from tensorrail.orchestration.lock_file import LockFile
from tensorrail.workspace.paths import REPORTS
from tensorrail.workspace.root import root


def find_faults() -> list[str]:
    here = root()
    with open_pipeline(here) as pipeline:
        stages = {name: pipeline.files(name) for name in pipeline.graph()}
        stale = [name for name in PRELIMINARY if name in stages and pipeline.changed(name, True)]
    outputs = {path for files in stages.values() for path in files.outputs}
    # Of the files that a stage reads or writes, a clone may lack only those in DVC's cache.
    cached = {path for files in stages.values() for path in files.cached}
    used = outputs.union(*(files.inputs for files in stages.values()))
    missing = [path for path in used if not path.exists() and cached.isdisjoint([path, *path.parents])]
    dropped = [name for name in LockFile().names() if name not in stages]
    dropped += [str(path.relative_to(here)) for path in set((here / REPORTS).glob("*/*.json")) - outputs]
    return [
        *(f"{name} is stale" for name in [*stale, *stale_stage_names(here)]),
        *sorted(f"{path.relative_to(here)} is missing" for path in missing),
        *sorted(f"{name} is left from a removed block; delete it" for name in dropped),
    ]


if __name__ == "__main__":
    if faults := find_faults():
        sys.exit("\n".join([*faults, "error: run `dvc repro`, then commit dvc.lock and reports/"]))
    print("dvc.lock and the metrics match the code and params.yaml.")
