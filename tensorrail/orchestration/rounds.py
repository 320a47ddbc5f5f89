"""One round of the routine: refresh, check, build, gate, predict, score, report and record.

Each step looks at the workspace as it is, and does what is still to do. So a round can be repeated, and
after a kill the next one finishes its work.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from tensorrail.errors import UserError
from tensorrail.orchestration import round_steps as steps
from tensorrail.orchestration.build import Build, last_stages, sole_run
from tensorrail.orchestration.checking import check_settings
from tensorrail.orchestration.last_outputs import last_scores, restore_outputs
from tensorrail.orchestration.refresh import feeds_of
from tensorrail.orchestration.round_steps import Note
from tensorrail.production import in_use
from tensorrail.production.history import read_history
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


class Host(Protocol):
    """Where a round runs and is shown: a terminal, or a flow of Prefect's."""

    def say(self, text: str) -> None: ...

    def step(self, step: str, subject: str, work: Callable[[], Note]) -> Note: ...

    def build(self, targets: Sequence[str]) -> Build:
        """Run it to its end."""


@dataclass
class Round:
    """`notes` are by step and subject, in the order in which they were made."""

    experiments: list[str]
    notes: dict[tuple[str, str], Note] = field(default_factory=dict)
    build: Build | None = None

    def problems(self) -> list[str]:
        failed = [note.line(subject) for (_, subject), note in self.notes.items() if note.kind == "failed"]
        return [*failed, self.build.problem()] if self.build and self.build.problem() else failed


def run_round(experiments: Sequence[str], force: bool, host: Host) -> Round:
    """For `experiments`, or all. What fails for one stops no other. Only bad settings raise an error."""
    with sole_run(host.say), chdir(root()):
        done = Round(check_settings(root(), experiments))

        def step(name: str, subject: str, work: Callable[[], Note]) -> bool:
            note = done.notes[name, subject] = host.step(name, subject, partial(_attempt, work))
            return note.kind != "failed"

        for name in done.experiments:
            if note := steps.adopt(name):
                step("adopt", name, partial(_given, note))
        unchecked = set()  # Refused data that lies where a build would read it.
        for feed in feeds_of(experiments):
            if not step("refresh", feed.label, partial(steps.refresh, feed, force)) and feed.in_place:
                unchecked.add(feed.path)
        reads = _paths_read(done.experiments)
        ready = [name for name in done.experiments if unchecked.isdisjoint(reads[name])]
        if ready or not unchecked:
            scores = last_scores(ready)
            done.build = host.build(last_stages(ready if unchecked else experiments))
            restore_outputs(done.build, scores)
            if not done.build.endings:  # DVC refused the graph, so there is nothing to record or show.
                done.build.check()
            unbuilt = done.build.unbuilt(ready)
            # A stage of the user's own may write something else than a model.
            for name in (name for name in ready if name not in unbuilt and in_use.latest_version(name)):
                _put_to_use(name, step)
        step("record", "", partial(steps.record, failed=bool(done.problems())))
        return done


def _put_to_use(name: str, step: Callable[[str, str, Callable[[], Note]], bool]) -> None:
    step("gate", name, partial(steps.gate, name))
    if read_history(name).in_use and step("predict", name, partial(steps.predict, name)):
        step("score", name, partial(steps.score, name))
        step("drift", name, partial(steps.drift, name))
        step("report", name, partial(steps.report, name))


def _paths_read(experiments: Sequence[str]) -> Mapping[str, list[str | None]]:
    params = read_params(root() / paths.PARAMS)
    sources = {
        name: parse_dataset(params, params["experiments"][name]["dataset"]).source for name in experiments
    }
    return {name: [source.path, getattr(source, "predict", None)] for name, source in sources.items()}


def _given(note: Note) -> Note:
    return note


def _attempt(work: Callable[[], Note]) -> Note:
    try:
        return work()
    except (UserError, OSError) as error:
        return Note("failed", str(error))
