"""How long each stage is likely to take."""

import json
import statistics
from collections.abc import Mapping
from pathlib import Path

from dvc.stage import Stage

from tensorrail.files import write_whole
from tensorrail.orchestration.programs import STATE

FILE = STATE / "durations.json"
BYTES_A_SECOND = 1e6


def expected_seconds(graph: Mapping[Stage, list[Stage]]) -> dict[str, float]:
    """Each stage's last time here. For one that never ran, a guess from its kind and its data's size."""
    remembered = _remembered()
    sizes: dict[Stage, int] = {}
    for stage, upstream in graph.items():
        inputs = [dep.meta.size or _size(Path(dep.fs_path)) for dep in stage.deps]
        sizes[stage] = max([0, *inputs, *(sizes[other] for other in upstream)])
    guesses = {
        stage.addressing: _typical(stage.addressing, remembered) + size / BYTES_A_SECOND
        for stage, size in sizes.items()
    }
    return guesses | remembered


def remember_seconds(name: str, seconds: float) -> None:
    write_whole(FILE, json.dumps(_remembered() | {name: seconds}))


def _remembered() -> dict[str, float]:
    return json.loads(FILE.read_text()) if FILE.exists() else {}


def _typical(name: str, remembered: Mapping[str, float]) -> float:
    kind = name.partition("@")[0]
    return statistics.median(
        [seconds for other, seconds in remembered.items() if other.startswith(f"{kind}@")] or [1]
    )


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.glob("*")) if file.is_file())
