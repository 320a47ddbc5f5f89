"""A build's progress: a live row for each running stage on a terminal, plain lines elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column
from rich.text import Text

from tensorrail.orchestration.events import ENDINGS, BuildEvent

STYLES = {"done": "green", "failed": "red", "skipped": "yellow"}


@contextmanager
def show_progress() -> Iterator[Callable[[BuildEvent], None]]:
    console = Console(markup=False, highlight=False, emoji=False)
    last_line = TextColumn(
        "{task.fields[line]}", "dim", markup=False, table_column=Column(ratio=1, no_wrap=True)
    )
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn(), last_line
    with Progress(
        *columns,
        console=console,
        transient=True,
        expand=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as progress:
        yield _Display(progress).show


class _Display:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._rows: dict[str, TaskID] = {}
        self._planned = self._ended = 0

    def show(self, event: BuildEvent) -> None:
        self._planned += event.kind == "planned"
        self._ended += event.kind in ENDINGS
        if event.kind == "started":
            self._rows[event.stage] = self._progress.add_task(event.stage, line="")
        elif event.kind == "line":
            self._progress.update(self._rows[event.stage], line=event.text)
        elif event.stage in self._rows:
            self._progress.remove_task(self._rows.pop(event.stage))
        if event.kind == "finished" and not self._progress.disable:
            self._progress.stop()
        elif event.kind == "waiting":
            self._progress.console.print(event.text)
        elif (event.kind == "started" and self._progress.disable) or (event.kind in ENDINGS and event.text):
            self._print(event)

    def _print(self, event: BuildEvent) -> None:
        line = f"[{self._ended}/{self._planned}] {event.kind:7} {event.stage}  {event.text}"
        self._progress.console.print(Text(line.rstrip(), STYLES.get(event.kind, "")), soft_wrap=True)
