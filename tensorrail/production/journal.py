"""A file of JSON lines that only grows, such as `decisions.jsonl`.

It is replaced whole, so a line is there entirely or not at all. Git merges two clones' files by keeping the
lines of both, and their times put them in order.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.workspace.root import root

ATTRIBUTES, MERGE_RULE = ".gitattributes", b"# Keep the lines of both sides.\n/*.jsonl merge=union\n"


class Line(BaseModel, frozen=True, defer_build=True):
    """Each `path` is from the workspace's root."""

    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def when(self) -> str:
        return f"{self.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"

    @classmethod
    def parse(cls, content: bytes, path: Path) -> list[Self]:
        """Oldest first."""
        lines = []
        for number, text in enumerate(content.splitlines(), 1):
            try:
                lines += [cls.model_validate_json(text)] if text.strip() else []
            except ValidationError as error:
                raise UserError(
                    f"{path}, line {number}, is damaged or has a merge conflict; restore the file from git, "
                    "or keep both sides' lines"
                ) from error
        return sorted(lines, key=lambda line: line.time)

    @classmethod
    def read(cls, path: Path) -> list[Self]:
        return cls.parse(content_of(path), path)

    def after(self, lines: Sequence["Line"]) -> Self:
        """With a time after all of theirs, even if one was written by a clock that runs ahead."""
        earliest = [line.time + timedelta(microseconds=1) for line in lines[-1:]]
        return self.model_copy(update={"time": max([self.time, *earliest])})

    def append_to(self, path: Path) -> None:
        if not (attributes := root() / path.with_name(ATTRIBUTES)).exists():
            write_whole(attributes, MERGE_RULE)
        content = content_of(path)
        new = self.after(self.parse(content, path)).model_dump_json().encode()
        write_whole(root() / path, b"\n".join([*content.splitlines(), new, b""]))


def content_of(path: Path) -> bytes:
    try:
        return (root() / path).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
