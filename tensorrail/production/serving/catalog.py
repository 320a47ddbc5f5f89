"""The models that a server holds, each replaced when its source has another version."""

import sys
import time
from contextlib import suppress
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
        for name in self._source.names():
            self._refresh(name)
        return sorted(self.held.values(), key=lambda served: served.name)

    def load(self, name: str) -> None:
        version, predictor = self._source.load(name)
        task = Prediction.of(predictor.schema.task)(predictor.final)
        task.warm_up()
        self.held = self.held | {name: Served(name, version, task)}
        _log(f"{name}: serving version {version}.")

    def _refresh(self, name: str) -> None:
        version = None
        try:
            if (version := self._source.version(name)) and version != getattr(
                self.held.get(name), "version", ""
            ):
                with suppress(KeyError):
                    failed, when = self._failed[name]
                    if failed == version and time.monotonic() < when + RETRY_SECONDS:
                        return
                self.load(name)
        except Exception as error:  # Whatever is wrong with the new model, the old one must not stop.
            self._failed[name] = version, time.monotonic()
            if self.problems.get(name) != (
                problem := f"the current model of {name} can't be loaded: {error}"
            ):
                self.problems = self.problems | {name: problem}
                _log(f"{problem}." + " The one before it goes on answering." * (name in self.held))
        else:
            if name in self.problems:
                self.problems = {other: problem for other, problem in self.problems.items() if other != name}


def _log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
