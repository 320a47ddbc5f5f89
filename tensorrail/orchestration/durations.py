"""How long each stage is likely to take."""

import json
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from tensorrail.files import file_states, write_whole
from tensorrail.orchestration.dvc_internals import Pipeline
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

FILE = paths.SCRATCH / "durations.json"
BYTES_A_SECOND = 1e6


def expected_seconds(pipeline: Pipeline, graph: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Each stage's last time here. For one that never ran, a guess from its kind and its data's size."""
    remembered = _remembered()
    sizes: dict[str, int] = {}
    for name, upstream in graph.items():
        own = pipeline.input_bytes(name) or max(map(_size, pipeline.files(name).inputs), default=0)
        sizes[name] = max([own, *(sizes[other] for other in upstream)])
    guesses = {name: _typical(name, remembered) + size / BYTES_A_SECOND for name, size in sizes.items()}
    return guesses | remembered


def remember_seconds(name: str, seconds: float) -> None:
    write_whole(root() / FILE, json.dumps(_remembered() | {name: seconds}))


def _remembered() -> dict[str, float]:
    path = root() / FILE
    return json.loads(path.read_text()) if path.exists() else {}


def _typical(name: str, remembered: Mapping[str, float]) -> float:
    kind = name.partition("@")[0]
    return statistics.median(
        [seconds for other, seconds in remembered.items() if other.startswith(f"{kind}@")] or [1]
    )


def _size(path: Path) -> int:
    return sum(size for _, size, _ in file_states(path))
