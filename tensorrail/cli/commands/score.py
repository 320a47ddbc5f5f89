"""Say how the issued predictions turned out, or score the model in use on a file with the true values."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from tensorrail.cli.inspection.options import add_reading_options, reading_from
from tensorrail.errors import UserError

Scores = Mapping[str, float | None]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="a table, a series or a folder of class folders"
    )
    parser.add_argument("--force", action="store_true", help="score even a file unlike the training data")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from tensorrail.production.fetching import require_experiment

    require_experiment(arguments.name)
    if arguments.file:
        _of_file(arguments)
    else:
        _of_record(arguments.name)


def _of_record(name: str) -> None:
    from tensorrail.production.monitoring.drift import drift
    from tensorrail.production.monitoring.live import live_score, why_unscored

    if not (live := live_score(name)):
        print(f"{name}: {why_unscored(name)}")
        return
    figures = live.figures
    _print_table({"Live": figures["live"], "Backtest": figures["backtest"], "Baseline": figures["baseline"]})
    waiting = f" No true value yet: {figures['waiting']:,}." * bool(figures["waiting"])
    print(f"{name}: {live.summary}{waiting}", drift(name).summary, sep="\n")


def _of_file(arguments: Namespace) -> None:
    reading = reading_from(arguments).model_dump(exclude_unset=True)
    if not (file := Path(arguments.file).expanduser()).exists():
        raise UserError(f"{file} does not exist")
    from tensorrail.production.monitoring.labelled import score_file

    found = score_file(arguments.name, file, arguments.force, reading)
    outcomes = found.outcomes
    _print_table({"File": outcomes.scores(), "Backtest": found.backtest, "Baseline": outcomes.scores(True)})
    print(
        f"{arguments.name}: model {found.version} on {len(outcomes.frame):,} true values of {file}: "
        f"{outcomes.verdict()} ({outcomes.question.rule})."
    )


def _print_table(columns: Mapping[str, Scores]) -> None:
    from tensorrail.production.monitoring.wording import amount

    rows = [["Metric", *columns]]
    for metric in next(iter(columns.values())):
        rows.append([metric, *(amount(scores.get(metric)).replace(",", "") for scores in columns.values())])
    for label, *cells in rows:
        print(f"{label:<18}", *(f"{cell:>10}" for cell in cells))
