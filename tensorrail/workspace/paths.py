"""Paths from the workspace's root. `dvc.yaml` names the same ones."""

from pathlib import Path

PARAMS = Path("params.yaml")
CUSTOM = Path("custom")
STAMPS = Path("data/stamps")
INGESTED = Path("data/ingested")
NORMALIZED = Path("data/normalized")
WINDOWS = Path("data/windows")
MODELS = Path("models")
PRODUCTION = Path("production")
REPORTS = Path("reports")
LOGS = Path("logs")

SCRATCH = Path(".tensorrail")
STAGING = SCRATCH / "staging"
CHECKPOINTS = SCRATCH / "checkpoints"
DOWNLOADS = SCRATCH / "downloads"
