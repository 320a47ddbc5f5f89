"""Whether release 0.1.0's own code built a model of format 1.

That release copied the library into each workspace, where it could be edited. The installed library answers
as the unedited copy did, and so could give other answers for a model that an edited one built. The model does
not say which it was, but dvc.lock has the hash of each stage's code.
"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import fetch, folder_md5
from tensorrail.workspace import paths
from tensorrail.workspace.first_release import LAST_DVC_LOCK, RELEASE, code_hashes
from tensorrail.workspace.git import git
from tensorrail.workspace.lock import LOCK

# From the model back to the source: each stage, and the folder of its outputs.
CHAIN = {
    "train": paths.MODELS,
    "window": paths.WINDOWS,
    "normalize": paths.NORMALIZED,
    "ingest": paths.INGESTED,
}
LockEntry = dict[str, Any]


def require_released_code(root: Path, name: str, rev: str | None, folder: Path) -> None:
    md5, model = folder_md5(folder), f"the model of {name}" + (f" at {rev!r}" if rev else "")
    for text in _dvc_locks(root, rev, md5):
        if entries := _builders(text, name, md5):
            if edited := _edited_code(entries):
                commit = rev or next(iter(_commits(root, md5)), "COMMIT")
                raise UserError(
                    f"{model} was built by tensorrail {RELEASE} with an edited {', '.join(edited)}, and "
                    "other code may give other answers; rebuild it with `dvc repro`, or use its own code: "
                    f"install tensorrail {RELEASE}, then `git checkout {commit} && dvc checkout`"
                )
            return
    raise UserError(
        f"{model} is of tensorrail {RELEASE}, but is damaged or in no dvc.lock, so the code that built it is "
        "unknown; restore it with `dvc checkout`, or rebuild it with `dvc repro`"
    )


def _dvc_locks(root: Path, rev: str | None, md5: str) -> Iterator[str]:
    """The text of each dvc.lock that may list the model, the likeliest first.

    After a build that remade the model's data but not the model, only an older one has all of its stages.
    """
    if rev is not None:
        with tempfile.TemporaryDirectory() as scratch:
            fetch(root, "dvc.lock", rev, file := Path(scratch, "dvc.lock"))
            yield file.read_text(encoding="utf-8")
    for file in (root / "dvc.lock", root / LAST_DVC_LOCK):
        if file.is_file():
            yield file.read_text(encoding="utf-8")
    for commit in _commits(root, md5):
        with suppress(UserError):  # The commit deleted the file.
            yield git(root, "show", f"{commit}:./dvc.lock")


def _commits(root: Path, md5: str) -> list[str]:
    """Those in which dvc.lock gained or lost the hash, oldest first."""
    return git(root, "log", "--all", "--reverse", "--format=%h", f"-S{md5}", "--", "dvc.lock").split()


def _builders(text: str, name: str, md5: str) -> dict[str, LockEntry] | None:
    """By stage, the entries of 0.1.0 that lead to the model, if this dvc.lock has them all."""
    try:
        recorded = YAML(typ="safe").load(text)["stages"] if md5 in text else {}
    except YAMLError:  # Such as in the middle of a merge.
        return None
    wanted: dict[Path, str | None] = {paths.MODELS / name: md5}
    entries = {}
    for stage, folder in CHAIN.items():
        path = next((path for path in wanted if path.parent == folder), None)
        entry = recorded.get(f"{stage}@{path.name}", {}) if path else {}
        if (
            not path
            or recorded_hashes(entry, "outs").get(path) != wanted[path]
            or LOCK in entry.get("params", {})
        ):
            return None
        entries[stage] = entry
        wanted = recorded_hashes(entry, "deps") | wanted
    return entries


def _edited_code(entries: dict[str, LockEntry]) -> list[str]:
    return sorted(
        {
            path
            for stage, entry in entries.items()
            for path, md5 in code_hashes(stage).items()
            if recorded_hashes(entry, "deps").get(Path(path)) != md5
        }
    )


def recorded_hashes(entry: LockEntry, key: str) -> dict[Path, str | None]:
    """Of the `deps` or the `outs` of a stage in dvc.lock."""
    return {Path(item["path"]): item.get("md5") for item in entry.get(key, [])}
