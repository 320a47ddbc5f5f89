"""The models that a server holds, each replaced when its source has another version."""

import sys
import time
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from tensorrail.production.serving.sources import ModelSource
from tensorrail.settings.section import suggest
from tensorrail.tasks.prediction import Prediction

RETRY_SECONDS = 2


@dataclass(frozen=True)
class Served:
    name: str
    version: str
    task: Prediction


class Catalog:
    """One thread calls its methods. Others may read `held` and `problems`."""

    def __init__(self, source: ModelSource) -> None:
        self._source = source
        self.held: dict[str, Served] = {}
        self.problems: dict[str, str] = {}  # Why the model that should answer for a name was not loaded.
        self._failed: dict[str, tuple[str | None, float]] = {}  # That model's version, and when.

    def get(self, name: str) -> Served:
        """Where the new model can't be loaded, or a build has removed it, the one before it stays."""
        if name in self.held or name in self._source.names():
            self._refresh(name)
        if name in self.held:
            return self.held[name]
        if name in self.problems:
            raise HTTPException(503, self.problems[name])
        raise HTTPException(404, f"no model is named {name!r}; {suggest(name, self.held)}")

    def all(self) -> list[Served]:
        for name in sorted({*self._source.names(), *self.held}):
            self._refresh(name)
        return sorted(self.held.values(), key=lambda served: served.name)

    def load(self, name: str) -> None:
        version, predictor = self._source.load(name)
        task = Prediction.of(predictor.schema.task)(predictor.final)
        task.warm_up()
        self.held = self.held | {name: Served(name, version, task)}
        _log(f"{name}: serving version {version}.")

    def _refresh(self, name: str) -> None:
        version, held, problem = None, self.held.get(name), None
        try:
            version = self._source.version(name)
            if version and not (held and held.version == version):
                if self._failed_just_now(name, version):
                    return
                self.load(name)
            elif held and not version and self._source.is_withdrawn(name):
                self.held = {other: served for other, served in self.held.items() if other != name}
                _log(f"{name}: no longer served, as it was removed.")
            elif held and not version:
                problem = f"{name} has no model on disk now"
        except Exception as error:  # Whatever is wrong with the new model, the old one must not stop.
            self._failed[name] = version, time.monotonic()
            problem = f"the current model of {name} can't be loaded: {error}"
        self._set_problem(name, problem)

    def _failed_just_now(self, name: str, version: str) -> bool:
        failed, when = self._failed.get(name, (None, 0.0))
        return failed == version and time.monotonic() < when + RETRY_SECONDS

    def _set_problem(self, name: str, problem: str | None) -> None:
        if problem == self.problems.get(name):
            return
        others = {other: its for other, its in self.problems.items() if other != name}
        self.problems = others | {name: problem} if problem else others
        if problem:
            _log(f"{problem}." + " The one before it goes on answering." * (name in self.held))


def _log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
