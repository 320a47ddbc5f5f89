"""`production/NAME/decisions.jsonl`: every promotion, refusal and rollback, and so which model is in use.

It is the only file that says so, and it is replaced whole. That makes each change all or nothing.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tensorrail.production.journal import Line, content_of
from tensorrail.settings.params import check_name
from tensorrail.workspace import paths

FILE = "decisions.jsonl"
STEPS_BACK = 20  # How many earlier models are kept for a rollback.
VERSION_PATTERN = "[0-9a-f]{12}"


class Entry(Line, frozen=True):
    """`version` is the model that was judged, or that a rollback returned to. `experiment` built it."""

    action: Literal["promoted", "refused", "rolled back"]
    version: str = Field(pattern=f"^{VERSION_PATTERN}$")
    experiment: str
    in_use_before: str | None
    passed_over: str | None = None  # The name's own latest build, where another experiment's was promoted.
    reason: str
    figures: dict[str, Any] = {}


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
        """What last became of a build. A refusal with no figures was for being stale, and is not final."""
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
    return parse_history(content_of(history_file(name)), history_file(name))


@functools.lru_cache(maxsize=256)
def parse_history(content: bytes, path: Path) -> History:
    return History(Entry.parse(content, path))
