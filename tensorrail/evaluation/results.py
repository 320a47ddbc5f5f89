"""Each experiment's score beside its baseline, for a terminal or as Markdown."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

from tensorrail.evaluation.report_files import METRICS_FILE, read_metrics, report_file
from tensorrail.workspace.lock import LOCK, is_checkout, outdated_stages
from tensorrail.workspace.root import root

HEADINGS = ("Experiment", "Metric", "Validation", "Test", "Baseline", "Naive rule", "Beats it")
BEATS = {True: "yes", False: "no", None: "can't tell"}


@dataclass(frozen=True)
class LeadingScore:
    """A score is None where the metric is undefined."""

    metric: str
    validation: float | None
    test: float | None
    baseline: float | None
    rule: str
    beats: str


def read_scores(name: str) -> LeadingScore | None:
    """None before the experiment's first build. A file of release 0.1.0 leads with its first metric."""
    if not report_file(name, METRICS_FILE).exists():
        return None
    metrics = read_metrics(name)
    comparison = metrics["comparison"]
    metric = comparison.get("metric") or next(iter(metrics["test"]))
    validation, test, baseline = (metrics[part].get(metric) for part in ("validation", "test", "baseline"))
    beats = BEATS[comparison["beats"]] if "beats" in comparison else "-"
    return LeadingScore(metric, validation, test, baseline, metrics["baseline"]["rule"], beats)


def print_results(names: Collection[str], stale: Collection[str]) -> None:
    """With another library than the workspace's, every experiment is stale, whatever DVC says."""
    outdated = not is_checkout(root()) and outdated_stages(root())
    table = Table(*HEADINGS, "State", box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for name in names:
        table.add_row(*_cells(name), "[yellow]stale[/]" if outdated or name in stale else "[green]fresh[/]")
    Console(width=1000).print(table)  # Wide, so that no name or number is cut short.
    if outdated:
        print(f"The installed library differs from {LOCK}; run `tensorrail init --upgrade`.")


def markdown_results(names: Collection[str], previous: Mapping[str, LeadingScore | None] | None) -> str:
    rows = [list(HEADINGS), ["---"] * len(HEADINGS), *map(_cells, names)]
    if previous is not None:
        before = [_previous_test(name, previous.get(name)) for name in names]
        for row, cell in zip(rows, ["Previous test", "---", *before], strict=True):
            row.insert(HEADINGS.index("Test") + 1, cell)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(name: str) -> list[str]:
    if score := read_scores(name):
        numbers = map(_number, (score.validation, score.test, score.baseline))
        return [name, score.metric, *numbers, score.rule, score.beats]
    return [name] + ["-"] * (len(HEADINGS) - 1)


def _previous_test(name: str, before: LeadingScore | None) -> str:
    """A score by another metric can't be compared with the new one."""
    now = read_scores(name)
    return _number(before.test) if before and now and before.metric == now.metric else "-"


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 1e4 <= value < 1e12 else f"{value:.4g}"
