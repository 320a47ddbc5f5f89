"""Put back what a failed stage had written before. DVC deletes a stage's outputs as it starts."""

from collections.abc import Sequence
from pathlib import Path

from tensorrail.files import write_whole
from tensorrail.orchestration.build import Build
from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def last_scores(experiments: Sequence[str]) -> dict[Path, bytes]:
    """To read before a build, as DVC's cache does not hold them."""
    files = (root() / paths.REPORTS / name / "metrics.json" for name in experiments)
    return {file: file.read_bytes() for file in files if file.is_file()}


def restore_outputs(build: Build, scores: dict[Path, bytes]) -> None:
    """The failed stages stay stale, since dvc.lock still names their earlier inputs."""
    if not (failed := [name for name, ending in build.endings.items() if ending.kind == "failed"]):
        return
    with locked_pipeline(root()) as pipeline:
        for path in (path for name in failed for path in pipeline.files(name).outputs if not path.exists()):
            if path in scores:
                write_whole(path, scores[path])
            else:
                pipeline.copy_recorded(path, path)
