"""The models that `compare` and the gate set against each other: `NAME`, `NAME@REV` and `NAME@production`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tensorrail.errors import UserError
from tensorrail.production import store
from tensorrail.production.builds import Build, CommittedBuild
from tensorrail.production.fetching import require_experiment
from tensorrail.production.history import read_history
from tensorrail.production.seen import Seen
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.models.predictor import Predictor

PRODUCTION = "production"


@dataclass(frozen=True)
class Contender:
    """A promoted model has no `build`, and so brings no cases of its own."""

    name: str
    label: str
    version: str
    model: Path
    build: Build | None

    @cached_property
    def predictor(self) -> "Predictor":
        from tensorrail.models.predictor import Predictor

        return Predictor.load(self.model)

    @cached_property
    def seen(self) -> Seen | None:
        """None for a model that was promoted by force, without the data that it was built from."""
        if self.build:
            return Seen.of(self.build.dataset)
        file = root() / store.place(self.name, self.version) / store.SEEN
        return Seen.load(file) if file.exists() else None


def contender(label: str, scratch: Path) -> Contender:
    """A commit's files are fetched into `scratch`."""
    name, at, rev = label.partition("@")
    if at and not rev:
        raise UserError(
            f"{label!r} needs a commit, branch, tag, DVC experiment or `{PRODUCTION}` after the @"
        )
    if rev == PRODUCTION:
        return promoted(name)
    return built(CommittedBuild(name, rev, scratch) if rev else Build(name))


def answering(name: str) -> Contender:
    """The model in use, or the latest build where none was promoted."""
    return promoted(name) if read_history(name).in_use else built(Build(name))


def built(build: Build) -> Contender:
    return Contender(build.name, build.label, build.version, build.model, build)


def promoted(name: str) -> Contender:
    if not (version := read_history(name).in_use):
        require_experiment(name)
        raise UserError(f"{name} has no model in use; `tensorrail promote {name}` puts one in use")
    return Contender(name, f"{name}@{PRODUCTION}", version, store.require_intact(name, version), None)
