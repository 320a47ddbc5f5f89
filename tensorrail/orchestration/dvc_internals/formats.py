"""DVC's hashes and its lock file, which need no repository."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dvc.utils.serialize import dumps_yaml, parse_yaml
from dvc_data.hashfile.hash import file_md5
from dvc_data.hashfile.hash_info import HashInfo
from dvc_data.hashfile.tree import Tree

DVC_IGNORED = {"__pycache__", ".DS_Store"}


def folder_md5(path: Path) -> str:
    """The hash that dvc.lock would record for the folder, which ends in `.dir`."""
    tree = Tree()
    for file in filter(Path.is_file, path.rglob("*")):
        if DVC_IGNORED.isdisjoint(parts := file.relative_to(path).parts):
            tree.add(parts, None, HashInfo("md5", file_md5(str(file))))
    tree.digest()
    return tree.oid


def content_md5(path: Path) -> str:
    """The same, for a file or a folder."""
    return folder_md5(path) if path.is_dir() else file_md5(str(path))


def parse_lock(text: str) -> dict[str, Any]:
    return parse_yaml(text, "dvc.lock")


def format_lock(content: Mapping[str, Any]) -> str:
    """Part of dvc.lock, folded as DVC folds it."""
    return dumps_yaml(content)
