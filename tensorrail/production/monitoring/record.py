"""The record of what was issued, and of how it turned out: lines of two journals, each with a Parquet file.

The line is written last, so an entry is in the record entirely or not at all. The files of one month and
clone share a folder and a `.dvc` file: every DVC command reads each of those, and git can't merge one.
"""

import hashlib
import itertools
import secrets
import shutil
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, Field

from tensorrail.errors import UserError
from tensorrail.evaluation.decisions import Costs
from tensorrail.files import whole_file, write_whole
from tensorrail.production import store
from tensorrail.production.history import VERSION_PATTERN, history_file
from tensorrail.production.journal import Line
from tensorrail.workspace import paths
from tensorrail.workspace.git import git
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    import pandas as pd

    from tensorrail.orchestration.dvc_internals import Pipeline

LATEST, CURRENT = "latest", ".issue"
CLONE_TOKEN = paths.SCRATCH / "clone"
MOST_ROWS = 5_000_000  # Older issues stay in the record, and are not scored.
FOR_SCORING = ["@case", "@origin", "@time", "@step", "@baseline", "@scale"]  # Columns beside the answers.


class Question(BaseModel, frozen=True):
    """What was predicted, and how it is scored."""

    target: str
    unit: str | None = None
    keys: list[str] = []  # Of a series; or a table's ID.
    time: str | None = None
    horizon: int = 1
    metric: str
    rule: str
    shares: dict[str, float] = {}  # Of each class, in training.
    positive: str | None = None
    costs: Costs | None = None

    @property
    def subject(self) -> tuple[Any, ...]:
        """Questions with the same subject have the same true values."""
        return self.target.casefold(), self.keys, self.time, bool(self.shares)

    @property
    def case_columns(self) -> list[str]:
        """Those that match a prediction to its true value. A table without an ID has none."""
        return ["case", "time"] if self.time else ["case"] if self.keys else []

    def has_unit_of(self, other: Self) -> bool:
        """A unit that is not written may be any."""
        return not (self.unit and other.unit) or self.unit == other.unit


def clone_suffix() -> str:
    """It differs between clones, copies of a clone, and branches."""
    if not (token := root() / CLONE_TOKEN).exists():
        write_whole(token, secrets.token_hex())
    marks = token.read_text(), root(), git(root(), "branch", "--show-current")
    return "-" + hashlib.sha256(repr(marks).encode()).hexdigest()[:8]


class Stored(Line, frozen=True):
    """A line of `JOURNAL`, for a file of so many rows."""

    JOURNAL: ClassVar[str]
    id: str = Field(pattern="^[0-9a-f]{16}$")
    clone: str = Field("", pattern="^(-[0-9a-f]{8})?$")
    rows: int
    question: Question

    @property
    def file(self) -> Path:
        """From the name's folder."""
        time = self.time.astimezone(UTC)
        return Path(f"issued-{time:%Y-%m}{self.clone}", f"{time:%Y-%m-%d}-{self.id}.parquet")


class Actuals(Stored, frozen=True):
    """True values that were new or revised at that time."""

    JOURNAL = "actuals.jsonl"

    @property
    def file(self) -> Path:
        return super().file.with_suffix(".actuals.parquet")


class Issue(Stored, frozen=True):
    """`id` follows from the model and its inputs. `drift` says how columns moved; None is untested."""

    JOURNAL = "issued.jsonl"
    model: str = Field(pattern=f"^{VERSION_PATTERN}$")
    source: str
    source_md5: str
    origin: str | None = None  # A series' last time, as its file has it
    until: float | None = None  # and as a number.
    backtest: dict[str, float | None] = {}
    tested: int = 0
    drift: dict[str, str] | None = None


Kind = TypeVar("Kind", bound=Stored)


def place(name: str) -> Path:
    """From the workspace's root."""
    return history_file(name).parent


def read_issues(name: str) -> list[Issue]:
    """Oldest first. Of one that two clones issued, the earlier."""
    issues: dict[str, Issue] = {}
    for issue in Issue.read(place(name) / Issue.JOURNAL):
        issues.setdefault(issue.id, issue)
    return list(issues.values())


def comparable(issues: list[Issue]) -> list[Issue]:
    """The latest of those that have the subject of the last, up to `MOST_ROWS`."""
    alike = [each for each in reversed(issues) if each.question.subject == issues[-1].question.subject]
    later_rows = itertools.accumulate((each.rows for each in alike), initial=0)
    return [each for each, rows in zip(alike, later_rows, strict=False) if rows < MOST_ROWS][::-1]


def current_issue(name: str) -> Issue | None:
    """The one in `latest/`. After a rollback, that need not be the last in the record."""
    issues, marker = read_issues(name), root() / place(name) / LATEST / CURRENT
    # The marker names the record's last issue too, so a pull of later ones outdates it.
    shown, _, last = (marker.read_text() if marker.exists() else "").partition(" ")
    if not issues:
        return None
    return next((each for each in issues if each.id == shown and last == issues[-1].id), issues[-1])


def mark_current(name: str, issue: Issue) -> None:
    write_whole(latest_folder(name) / CURRENT, f"{issue.id} {read_issues(name)[-1].id}")


def latest_folder(name: str) -> Path:
    """For the outputs that people open. Neither git nor DVC keeps it."""
    store.ignore_folders(name)
    return root() / place(name) / LATEST


def read_answers(name: str, line: Stored) -> "pd.DataFrame":
    import pandas as pd

    try:
        return pd.read_parquet(root() / place(name) / line.file)
    except (FileNotFoundError, ValueError) as error:
        raise _missing(name, line) from error


def add(pipeline: "Pipeline", name: str, line: Kind, rows: "pd.DataFrame") -> Kind:
    """Returns the line as it was written."""
    journals = {kind.JOURNAL: kind.read(place(name) / kind.JOURNAL) for kind in (Issue, Actuals)}
    line = line.after(journals[line.JOURNAL]).model_copy(update={"clone": clone_suffix()})
    file = root() / place(name) / line.file
    for earlier in itertools.chain(*journals.values()):  # The new `.dvc` file would drop a missing one.
        if earlier.file.parent == line.file.parent and not file.with_name(earlier.file.name).exists():
            raise _missing(name, earlier)
    store.ignore_folders(name)
    for partial in file.parent.glob(".*.partial"):
        partial.unlink()
    with whole_file(file) as partial:
        rows.to_parquet(partial, index=False, compression="zstd")
    pipeline.add_whole(file.parent)
    line.append_to(place(name) / line.JOURNAL)
    return line


def clear(name: str) -> None:
    folder, months = root() / place(name), ("issued-????-??", "issued-????-??-????????")
    for file in (Issue.JOURNAL, Actuals.JOURNAL):
        (folder / file).unlink(missing_ok=True)
    for pointer in [path for month in months for path in folder.glob(f"{month}.dvc")]:
        pointer.unlink()
    for each in [path for pattern in (*months, LATEST) for path in folder.glob(pattern)]:
        shutil.rmtree(each)


def _missing(name: str, line: Stored) -> UserError:
    return UserError(
        f"{place(name) / line.file} is missing or damaged; restore the record with "
        f"`dvc pull --force {place(name) / line.file.parent}` (without a remote, `dvc checkout --force` it)"
    )
