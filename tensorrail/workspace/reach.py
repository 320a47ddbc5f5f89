"""The library's modules that a stage's script can import, found without running anything."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.workspace import imports, syntax
from tensorrail.workspace.syntax import ModuleDigest

LIBRARY = "tensorrail"
# The first two serve a finished model, and the last only decides whether a stage may run.
NOT_FOLLOWED = ("tensorrail.production", "tensorrail.tasks.prediction", "tensorrail.workspace.lock")


@dataclass(frozen=True)
class Reach:
    modules: dict[str, str]  # The digest of each of the library's modules, by dotted name.
    packages: set[str]  # The top-level names of all that they import.


def find_reach(script: Path, library: Path, cache: Path) -> Reach:
    """What `script` reaches of the package in the folder `library`. The file `cache` saves parsing."""
    files, summaries = _module_files(library), _Summaries(cache)
    modules: dict[str, str] = {}
    waiting = set(summaries.of(script, script.stem).imports)
    seen: set[str] = set()
    while waiting:
        seen.add(name := waiting.pop())
        if name in NOT_FOLLOWED or name.startswith(tuple(f"{other}." for other in NOT_FOLLOWED)):
            continue
        found = {name.rpartition(".")[0] or name, *_steps_of_each_task(name, files)}
        if name in files:
            modules[name], imported = summaries.of(Path(files[name]), name)
            found.update(imported)
        waiting |= found - seen
    summaries.save()
    return Reach(dict(sorted(modules.items())), {name.partition(".")[0] for name in seen})


def _steps_of_each_task(name: str, modules: Collection[str]) -> Iterator[str]:
    """`tasks/STEP.py` hands its work to `tasks/TASK/STEP.py`, under a name that it computes."""
    if name in modules and (step := re.fullmatch(r"tensorrail\.tasks\.(\w+)", name)):
        pattern = re.compile(rf"tensorrail\.tasks\.\w+\.{step[1]}")
        yield from filter(pattern.fullmatch, modules)


def _module_files(library: Path) -> dict[str, str]:
    """Each module's file, by dotted name. Strings are used, as every stage waits for this."""
    files = {}
    for folder, folders, names in os.walk(library):
        folders[:] = [name for name in folders if name != "__pycache__"]
        package = LIBRARY + folder.removeprefix(str(library)).replace(os.sep, ".")
        for name in names:
            if name.endswith(".py"):
                files[f"{package}.{name[:-3]}".removesuffix(".__init__")] = f"{folder}{os.sep}{name}"
    return files


class _Summaries:
    """Summaries of files, kept by content. Parsing takes far longer than hashing."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._parser = b"".join(Path(str(module.__file__)).read_bytes() for module in (syntax, imports))
        self._used: dict[str, ModuleDigest] = {}
        try:
            self._kept = json.loads(cache.read_bytes())
        except (OSError, ValueError):
            self._kept = {}

    def of(self, file: Path, name: str) -> ModuleDigest:
        source = file.read_bytes()
        key = hashlib.sha256(self._parser + name.encode() + source).hexdigest()
        self._used[key] = ModuleDigest(*self._kept[key]) if key in self._kept else _parse(file, source, name)
        return self._used[key]

    def save(self) -> None:
        if self._used.keys() != self._kept.keys():
            with suppress(OSError):  # The folder may be read-only, or another stage may be writing the same.
                write_whole(self._cache, json.dumps(self._used, sort_keys=True))


def _parse(file: Path, source: bytes, name: str) -> ModuleDigest:
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    try:
        # The functions at the top of the library are for notebooks and services, and no stage calls them.
        return syntax.summarize(source, package, functions=name != LIBRARY)
    except SyntaxError as error:
        raise UserError(f"{file}, line {error.lineno}, is not valid Python: {error.msg}") from error
