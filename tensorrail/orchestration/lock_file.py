"""Write dvc.lock with the entries that DVC made.

DVC's own writer parses and rewrites the whole file in place after every stage. With fifty stages that
takes longer than most stages do, and a kill meanwhile leaves the file cut off.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

from tensorrail.files import write_whole
from tensorrail.orchestration.dvc_internals import format_lock, parse_lock
from tensorrail.workspace.root import root

# Such a file is cut into entries without parsing them. Any other is first laid out anew.
AS_DVC_WRITES = re.compile(r"(schema: '2\.0'\n)stages:\n(  \w.*\n(?:  (?!#).*\n)*)")


class LockFile:
    """Keeps each entry as text. Existing entries stay in place, and new ones follow in `order`."""

    def __init__(self, order: Sequence[str] = ()) -> None:
        self._path = root() / "dvc.lock"
        text = self._path.read_text(encoding="utf-8") if self._path.exists() else ""
        if found := AS_DVC_WRITES.fullmatch(text):
            self._header, texts = found[1], re.split(r"(?<=\n)(?=  [^\s:])", found[2])
        else:
            content: dict[str, Any] = {"schema": "2.0"} | parse_lock(text)
            stages = content.pop("stages", {})
            self._header, texts = format_lock(content), list(starmap(_as_text, stages.items()))
        entries = {next(iter(parse_lock(one.partition("\n")[0]))): one for one in texts}
        self._entries = entries | {name: "" for name in order if name not in entries}

    def names(self) -> list[str]:
        return [name for name, text in self._entries.items() if text]

    def update(self, name: str, entry: dict[str, Any]) -> None:
        self._entries[name] = _as_text(name, entry)
        self._write()

    def remove(self, names: Iterable[str]) -> None:
        if recorded := set(names).intersection(self.names()):
            self._entries = {name: text for name, text in self._entries.items() if name not in recorded}
            self._write()

    def _write(self) -> None:
        stages = "".join(self._entries.values())
        write_whole(self._path, self._header + (f"stages:\n{stages}" if stages else "stages: {}\n"))


def _as_text(name: str, entry: dict[str, Any]) -> str:
    # Dumped at its real depth, so that long lines fold where DVC folds them.
    return format_lock({"stages": {name: entry}}).removeprefix("stages:\n")
