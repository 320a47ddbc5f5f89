"""A round in a terminal or under cron. It starts no server."""

import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tensorrail.orchestration.build import Build, start_build
from tensorrail.orchestration.progress import show_progress
from tensorrail.orchestration.round_steps import Note
from tensorrail.settings.urls import redacted_message


@dataclass(frozen=True)
class Terminal:
    """Warnings go to standard error. Failures are left for the end, where they are the command's error."""

    jobs: int | None

    def say(self, text: str) -> None:
        print(text, flush=True)

    def step(self, step: str, subject: str, work: Callable[[], Note]) -> Note:
        try:
            note = work()
        except Exception as error:  # As in a flow: the other experiments go on, and the round is recorded.
            print(redacted_message(traceback.format_exc()), end="", file=sys.stderr, flush=True)
            note = Note("failed", f"{step} crashed: {error!r}")
        if note.kind == "warning":
            print(f"warning: {note.line(subject)}", file=sys.stderr, flush=True)
        elif note.text and note.kind != "failed":
            self.say(note.line(subject))
        return note

    def build(self, targets: Sequence[str]) -> Build:
        with show_progress() as watch, start_build(targets, self.jobs, watch) as build:
            build.ended.wait()
        return build
