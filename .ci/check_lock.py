"""Fail when dvc.lock or a committed metrics.json is stale against the code, the settings or the samples.

It compares hashes and trains nothing: it needs no cache, and another processor may give other bytes.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from dvc.utils.serialize import load_yaml

from tensorrail.orchestration.graph import open_repo, private_locks, stage_graph, stale_stages
from tensorrail.orchestration.programs import ROOT
from tensorrail.workspace.paths import REPORTS


def find_faults() -> list[str]:
    with open_repo() as repo, private_locks(repo):
        graph = stage_graph(repo)
        stale = stale_stages(graph, allow_missing=True)
        outputs = {Path(output.fs_path): output.use_cache for stage in graph for output in stage.outs}
    # Of the files that a stage reads or writes, a clone may lack only those in DVC's cache.
    paths = {
        Path(dependency.fs_path) for stage in graph for dependency in stage.deps if dependency.is_in_repo
    }
    in_git = [path for path in paths | outputs.keys() if not outputs.get(path)]
    locked = load_yaml(ROOT / "dvc.lock").get("stages", {}) if (ROOT / "dvc.lock").exists() else {}
    dropped = [*(locked.keys() - {stage.addressing for stage in graph})]
    dropped += [path.relative_to(ROOT) for path in (ROOT / REPORTS).glob("*/*.json") if path not in outputs]
    return [
        *(f"{stage.addressing} is stale" for stage in graph if stage in stale),
        *sorted(f"{path.relative_to(ROOT)} is missing" for path in in_git if not path.exists()),
        *sorted(f"{name} is left from a removed block; delete it" for name in dropped),
    ]


if __name__ == "__main__":
    if faults := find_faults():
        sys.exit("\n".join([*faults, "error: run `dvc repro`, then commit dvc.lock and reports/"]))
    print("dvc.lock and the metrics match the code and params.yaml.")
