"""The ranked trials, for a terminal, as Markdown and as CSV."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import stdev

from rich import box
from rich.console import Console
from rich.table import Table

from tensorrail.orchestration.sweeps.config import HORIZON, SweepConfig
from tensorrail.orchestration.sweeps.trials import Trial, best_first, describe, spell


class Ranking:
    """Errors grow with the horizon, so each horizon has a ranking of its own."""

    def __init__(self, config: SweepConfig, trials: Sequence[Trial]) -> None:
        self.config = config
        self.groups: dict[int | None, list[Trial]] = {}
        for trial in sorted(best_first(trials), key=lambda trial: trial.point.get(HORIZON, 0)):
            self.groups.setdefault(trial.point.get(HORIZON), []).append(trial)
        self.trials = [trial for group in self.groups.values() for trial in group]
        self.scored = [trial for trial in self.trials if not trial.error]
        self.metric = self.scored[0].metric if self.scored else "score"
        self.winners = [group[0] for group in self.groups.values() if not group[0].error]

    def verdict(self) -> str:
        measure = f"{'mean ' if len(self.config.seeds) > 1 else ''}validation {self.metric}"
        best = [
            f"trial {trial.number}, {measure} {trial.score:.5g}: {describe(trial.point)}"
            for trial in self.winners
        ]
        return f"{'Best' if len(self.groups) == 1 else 'Best at each horizon'}: {'; '.join(best)}"

    def print(self) -> None:
        headings, *rows = self._cells()
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for heading in headings:
            table.add_column(heading, overflow="fold")
        for row in rows:
            table.add_row(*row, style={"1": "bold", "failed": "red"}.get(row[0]))
        console = Console(markup=False, highlight=False, emoji=False)
        if not console.is_terminal:
            console.width = 1000
        console.print(table)

    def markdown(self) -> str:
        headings, *rows = ([_as_text(cell) for cell in row] for row in self._cells())
        return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])

    def save(self, path: Path) -> None:
        """One row for each trial and seed, with every validation score in full."""
        metrics = dict.fromkeys(
            key for trial in self.trials for result in trial.results.values() for key in result.scores
        )
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["rank", "trial", *self.config.space, "seed", *metrics, "error"])
            for start, trial in self._starts():
                for seed in self.config.seeds:
                    result = trial.results[seed]
                    writer.writerow([*start, seed, *map(result.scores.get, metrics), result.error])

    def _starts(self) -> list[tuple[list[str], Trial]]:
        """Each trial with the cells that every format begins with: rank, number and settings."""
        return [
            (
                [
                    "failed" if trial.error else str(rank),
                    str(trial.number),
                    *map(spell, trial.point.values()),
                ],
                trial,
            )
            for group in self.groups.values()
            for rank, trial in enumerate(group, 1)
        ]

    def _cells(self) -> list[list[str]]:
        seeds, scores = self.config.seeds, [f"Validation {self.metric}"]
        if len(seeds) > 1:
            scores = [f"Mean validation {self.metric}", "Deviation", f"Seed {seeds[0]}"]
        rows = [["Rank", "Trial", *self.config.space, *scores]]
        for start, trial in self._starts():
            rows.append([*start, *(["-"] * len(scores) if trial.error else self._scores(trial))])
        if len(self.scored) == len(self.trials):
            return rows
        causes = ["Cause", *(" ".join(trial.error.split()) for trial in self.trials)]
        return [[*row, cause] for row, cause in zip(rows, causes, strict=True)]

    def _scores(self, trial: Trial) -> list[str]:
        first, *others = self.config.seeds
        spread = [f"{stdev(trial.scores):.2g}", f"{trial.results[first].score:.5g}"] if others else []
        return [f"{trial.score:.5g}", *spread]


def _as_text(cell: str) -> str:
    """Escaped for Markdown. An underscore inside a word means nothing to it."""
    return re.sub(r"[\\`*~|<>&\[\]]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell)
