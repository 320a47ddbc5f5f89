"""`production/NAME/decisions.jsonl`: every promotion, refusal and rollback, and so which model is in use.

It is the only file that says so, and it is replaced whole. That makes each change all or nothing.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.settings.params import check_name
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

FILE = "decisions.jsonl"
STEPS_BACK = 20  # How many earlier models are kept for a rollback.
VERSION_PATTERN = "[0-9a-f]{12}"


class Entry(BaseModel, frozen=True, defer_build=True):
    """`version` is the model that was judged, or that a rollback returned to. `experiment` built it."""

    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    action: Literal["promoted", "refused", "rolled back"]
    version: str = Field(pattern=f"^{VERSION_PATTERN}$")
    experiment: str
    in_use_before: str | None
    passed_over: str | None = None  # The name's own latest build, where another experiment's was promoted.
    reason: str
    figures: dict[str, Any] = {}

    @property
    def when(self) -> str:
        return f"{self.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@dataclass(frozen=True)
class History:
    entries: Sequence[Entry] = ()

    @functools.cached_property
    def kept(self) -> list[Entry]:
        """The promotions that a rollback can return to, oldest first, and then that of the model in use."""
        kept: list[Entry] = []
        for entry in self.entries:
            if entry.action == "promoted":
                kept = [*kept[-STEPS_BACK:], entry]
            elif entry.action == "rolled back":
                # After a merge, the model that it returned to need not be the one just below.
                places = [at for at, earlier in enumerate(kept) if earlier.version == entry.version]
                kept = kept[: places[-1] + 1] if places else [*kept, entry]
        return kept

    @property
    def in_use(self) -> str | None:
        return self.kept[-1].version if self.kept else None

    @property
    def last_change(self) -> Entry:
        return next(entry for entry in reversed(self.entries) if entry.action != "refused")

    def fate(self, version: str) -> Literal["in use", "refused", "rolled back", "set aside", "waiting"]:
        """What last became of a build. A refusal with no figures found it stale, which may have passed."""
        if version == self.in_use:
            return "in use"
        for entry in reversed(self.entries):
            if entry.action == "refused" and entry.version == version and entry.figures:
                return "refused"
            if entry.action != "refused" and version in (entry.in_use_before, entry.passed_over):
                return "rolled back" if entry.action == "rolled back" else "set aside"
        return "waiting"


def history_file(name: str) -> Path:
    """From the workspace's root."""
    check_name(name)
    return paths.PRODUCTION / name / FILE


def read_history(name: str) -> History:
    return parse_history(_content(name), history_file(name))


@functools.lru_cache(maxsize=256)
def parse_history(content: bytes, path: Path) -> History:
    entries = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            entries += [Entry.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise UserError(
                f"{path}, line {number}, is damaged or has a merge conflict; restore the file from git, or "
                "keep both sides' lines in order of time"
            ) from error
    return History(entries)


def record(name: str, entry: Entry) -> None:
    lines = [*_content(name).splitlines(), entry.model_dump_json().encode()]
    write_whole(root() / history_file(name), b"\n".join(lines) + b"\n")


def _content(name: str) -> bytes:
    try:
        return (root() / history_file(name)).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
