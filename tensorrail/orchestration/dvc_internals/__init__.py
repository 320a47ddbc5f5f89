"""Every use of DVC other than its command line. Names, paths and plain values go in and come out.

tests/orchestration/test_dvc_internals.py fails when a release of DVC changes what this relies on.
"""

from tensorrail.orchestration.dvc_internals.formats import content_md5, folder_md5, format_lock, parse_lock
from tensorrail.orchestration.dvc_internals.history import experiment_ref, fetch, read_at
from tensorrail.orchestration.dvc_internals.pipeline import (
    PRELIMINARY,
    Pipeline,
    StageResult,
    locked_pipeline,
    open_pipeline,
    stale_stage_names,
)
from tensorrail.orchestration.dvc_internals.repository import run_cache_folder

__all__ = [
    "PRELIMINARY",
    "Pipeline",
    "StageResult",
    "content_md5",
    "experiment_ref",
    "fetch",
    "folder_md5",
    "format_lock",
    "locked_pipeline",
    "open_pipeline",
    "parse_lock",
    "read_at",
    "run_cache_folder",
    "stale_stage_names",
]
