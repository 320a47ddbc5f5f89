"""Write dvc.lock with the entries that DVC made.

DVC's own writer parses and rewrites the whole file in place after every stage. With fifty stages that
takes longer than most stages do, and a kill meanwhile leaves the file cut off.
"""

from collections.abc import Sequence
from typing import Any

from dvc.utils.serialize import dumps_yaml, load_yaml

from tensorrail.orchestration.programs import ROOT, STATE

FILE = ROOT / "dvc.lock"


class LockFile:
    """Keeps each entry as text. Existing entries stay in place, and new ones follow in `order`."""

    def __init__(self, order: Sequence[str]) -> None:
        content: dict[str, Any] = {"schema": "2.0"} | (load_yaml(FILE) if FILE.exists() else {})
        entries = {name: _as_text(name, entry) for name, entry in content.pop("stages", {}).items()}
        self._entries = entries | {name: "" for name in order if name not in entries}
        self._header = dumps_yaml(content)

    def update(self, name: str, entry: dict[str, Any]) -> None:
        self._entries[name] = _as_text(name, entry)
        partial = STATE / FILE.name
        partial.write_text(f"{self._header}stages:\n{''.join(self._entries.values())}", encoding="utf-8")
        partial.replace(FILE)


def _as_text(name: str, entry: dict[str, Any]) -> str:
    # Dumped at its real depth, so that long lines fold where DVC folds them.
    return dumps_yaml({"stages": {name: entry}}).removeprefix("stages:\n")
