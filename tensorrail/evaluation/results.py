"""Each experiment's score beside its baseline, for a terminal or as Markdown."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

from tensorrail.errors import UserError
from tensorrail.orchestration.programs import PARAMS, ROOT
from tensorrail.settings.params import read_params
from tensorrail.workspace import paths

HEADINGS = ("Experiment", "Metric", "Test", "Baseline", "Naive rule", "Beats it")


@dataclass(frozen=True)
class Score:
    metric: str
    validation: float
    test: float
    baseline: float
    rule: str
    verdict: str


def read_scores(name: str) -> Score | None:
    """The experiment's leading metric, which is the first in its file. None before its first build."""
    path = paths.REPORTS / name / "metrics.json"
    if not (ROOT / path).exists():
        return None
    try:
        metrics = json.loads((ROOT / path).read_bytes())
        metric = next(iter(metrics["test"]))
        validation, test, baseline = (metrics[group][metric] for group in ("validation", "test", "baseline"))
        return Score(
            metric, validation, test, baseline, metrics["baseline"]["rule"], metrics["comparison"]["verdict"]
        )
    except (ValueError, KeyError) as error:
        raise UserError(f"{path} is damaged or has a merge conflict; `dvc repro` writes it again") from error


def print_results(stale: Collection[str], names: Collection[str] | None = None) -> None:
    table = Table(*HEADINGS, "State", box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for name in read_params(PARAMS)["experiments"] if names is None else names:
        table.add_row(*_cells(name), "[yellow]stale[/]" if name in stale else "[green]fresh[/]")
    Console(width=1000).print(table)  # Wide, so that no name or number is cut short.


def markdown_results(names: Collection[str], previous: Mapping[str, Score | None] | None = None) -> str:
    rows = [list(HEADINGS), ["---"] * len(HEADINGS), *map(_cells, names)]
    if previous is not None:
        before = [_number(score.test) if (score := previous.get(name)) else "-" for name in names]
        for row, cell in zip(rows, ["Previous test", "---", *before], strict=True):
            row.insert(3, cell)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(name: str) -> list[str]:
    if score := read_scores(name):
        beats = {"beats": "yes", "too": "can't tell"}.get(score.verdict.split()[0], "no")
        return [name, score.metric, _number(score.test), _number(score.baseline), score.rule, beats]
    return [name] + ["-"] * (len(HEADINGS) - 1)


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= value < 1e12 else f"{value:.4g}"
