"""The record of what was issued: a line of `production/NAME/issued.jsonl`, and a Parquet file under DVC.

The line comes last, and that file is replaced whole, so an issue is in the record entirely or not at all.
A month's files share a folder and a `.dvc` file, as every DVC command reads each of those.
"""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from tensorrail.errors import UserError
from tensorrail.evaluation.decisions import Costs
from tensorrail.files import whole_file, write_whole
from tensorrail.production import store
from tensorrail.production.history import VERSION_PATTERN, history_file
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    import pandas as pd

    from tensorrail.orchestration.dvc_internals import Pipeline

INDEX, LATEST, CURRENT = "issued.jsonl", "latest", ".issue"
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


class Issue(BaseModel, frozen=True):
    """`id` follows from the model and its inputs. `drift` says how columns moved; None is untested."""

    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    id: str = Field(pattern="^[0-9a-f]{16}$")
    model: str = Field(pattern=f"^{VERSION_PATTERN}$")
    rows: int
    source: str
    source_md5: str
    origin: str | None = None  # A series' last time, as its file has it
    until: float | None = None  # and as a number.
    question: Question
    backtest: dict[str, float | None] = {}
    tested: int = 0
    drift: dict[str, str] | None = None

    @property
    def when(self) -> str:
        return f"{self.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"

    @property
    def file(self) -> Path:
        """From the name's folder."""
        time = self.time.astimezone(UTC)
        return Path(f"issued-{time:%Y-%m}", f"{time:%Y-%m-%d}-{self.id}.parquet")


def place(name: str) -> Path:
    """From the workspace's root."""
    return history_file(name).parent


def read_issues(name: str) -> list[Issue]:
    """Oldest first."""
    issues: dict[str, Issue] = {}
    for number, line in enumerate(_lines(name), 1):
        try:
            if line.strip():
                issues.setdefault((issue := Issue.model_validate_json(line)).id, issue)
        except ValidationError as error:
            raise UserError(
                f"{place(name) / INDEX}, line {number}, is damaged or has a merge conflict; restore the file "
                "from git, or keep both sides' lines in order of time"
            ) from error
    return list(issues.values())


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


def read_answers(name: str, issue: Issue) -> "pd.DataFrame":
    import pandas as pd

    try:
        return pd.read_parquet(root() / place(name) / issue.file)
    except (FileNotFoundError, ValueError) as error:
        raise _lost(name, issue) from error


def add(pipeline: "Pipeline", name: str, issue: Issue, answers: "pd.DataFrame") -> None:
    file = root() / place(name) / issue.file
    for earlier in read_issues(name):  # The new pointer would leave out what is not here.
        if earlier.file.parent == issue.file.parent and not file.with_name(earlier.file.name).exists():
            raise _lost(name, earlier)
    store.ignore_folders(name)
    for partial in file.parent.glob(".*.partial"):
        partial.unlink()
    with whole_file(file) as partial:
        answers.to_parquet(partial, index=False, compression="zstd")
    pipeline.add_whole(file.parent)
    write_whole(
        root() / place(name) / INDEX, b"\n".join([*_lines(name), issue.model_dump_json().encode(), b""])
    )


def clear(name: str) -> None:
    folder = root() / place(name)
    (folder / INDEX).unlink(missing_ok=True)
    for pointer in folder.glob("issued-????-??.dvc"):
        pointer.unlink()
    for each in (*folder.glob("issued-????-??"), *folder.glob(LATEST)):
        shutil.rmtree(each)


def _lines(name: str) -> list[bytes]:
    file = root() / place(name) / INDEX
    return file.read_bytes().splitlines() if file.exists() else []


def _lost(name: str, issue: Issue) -> UserError:
    return UserError(
        f"{place(name) / issue.file} is missing or damaged; restore the record with "
        f"`dvc pull --force {place(name) / issue.file.parent}` (without a remote, `dvc checkout --force` it)"
    )
