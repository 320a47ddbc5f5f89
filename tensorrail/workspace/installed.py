"""The installed release: where its code and its workspace's files are, and its number."""

import tomllib
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def template_root() -> Path:
    """The workspace's files that the wheel carries or, in an editable install, the checkout."""
    return PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


def release() -> str:
    """An editable install's metadata dates from the day it was installed, so its checkout is asked."""
    project = template_root() / "pyproject.toml"
    if project.is_file():
        return tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"]
    return version_of("tensorrail")


def version_of(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "absent"
