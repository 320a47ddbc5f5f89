"""The report's predictions and worst cases. Each says which model it is of."""

import base64
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.evaluation.report_files import read_metrics, report_file, report_table
from tensorrail.production.builds import Build
from tensorrail.production.monitoring import record, truth
from tensorrail.production.monitoring.chart import chart_data
from tensorrail.production.monitoring.reference import card_of
from tensorrail.production.monitoring.snapshot import accepted, source_of
from tensorrail.production.monitoring.status import Status
from tensorrail.production.monitoring.wording import amount, score_text
from tensorrail.settings.dataset import SeriesSource

SHOWN = 10


@dataclass
class Exhibits:
    """`chart` is of a series, and `spread`, the count of each answer, of a table."""

    chart: dict[str, Any] | None = None
    spread: dict[str, int] = field(default_factory=dict)
    build: str | None = None  # The latest, which the rest is of.
    worst: pd.DataFrame | None = None
    mistakes: str | None = None  # A PNG in base64.
    classes: dict[str, float] = field(default_factory=dict)  # The share that is found, of the hardest.
    steps: dict[int, tuple[float, float]] = field(default_factory=dict)  # The model's MAE, and the rule's.
    missing: str | None = None  # Why the issued predictions are not shown.


def exhibits(status: Status) -> Exhibits:
    found = Exhibits()
    try:
        _add_issue(found, status)
    except UserError as error:
        found.missing = str(error)
    with suppress(UserError, FileNotFoundError):  # A clone may have the model in use alone.
        if (build := Build(status.name)).is_scored:
            found.build, schema = build.version, card_of(build.model).schema
            (_add_series if schema.calendar else _add_cases)(found, build, schema)
            if schema.calendar and not status.issue:
                found.chart = _built_forecast(build, schema)
    return found


def _add_issue(found: Exhibits, status: Status) -> None:
    if not (issue := status.issue):
        return
    answers = record.read_answers(status.name, issue)
    if issue.question.time:
        found.chart = chart_data(answers, len(issue.question.keys), _past(_history(status.name)))
    elif issue.question.shares:
        found.spread = {str(name): count for name, count in answers.prediction.value_counts()[:SHOWN].items()}
    else:
        from matplotlib.ticker import MaxNLocator

        values = answers.prediction.dropna()
        counts, edges = np.histogram(values, MaxNLocator(SHOWN).tick_values(values.min(), values.max()))
        ranges = (f"{low:,.10g} to {high:,.10g}" for low, high in pairwise(edges))
        for label, count in zip(ranges, counts.tolist(), strict=True):
            found.spread[label] = found.spread.get(label, 0) + count


def _history(name: str) -> Dataset | None:
    if isinstance(source := source_of(name), SeriesSource):
        with suppress(UserError), accepted(source) as file:  # The forecast stands without its history.
            return truth.history(source, file)
    return None


def _past(dataset: Dataset | None) -> pd.DataFrame:
    if dataset is None:
        return pd.DataFrame({"case": pd.array([], "str"), "time": [], "shown": [], "actual": []})
    return truth.series_values(dataset)


def _built_forecast(build: Build, schema: Schema) -> dict[str, Any]:
    keys, past = schema.names_of("entity"), _past(build.dataset)
    forecast = report_table(build.name, "forecast", keys)
    assert forecast is not None
    if past.shown.dtype.kind == "M":
        zone, time = past.shown.dt.tz, forecast.columns[len(keys)]
        forecast[time] = pd.to_datetime(forecast[time], format="ISO8601", utc=True).dt.tz_convert(zone)
    return chart_data(forecast, len(keys), past)


def _add_series(found: Exhibits, build: Build, schema: Schema) -> None:
    keys, rule = schema.names_of("entity"), read_metrics(build.name)["baseline"]["rule"]
    if (steps := report_table(build.name, "steps")) is not None and len(steps) > 1:
        steps = steps.iloc[np.unique(np.linspace(0, len(steps) - 1, 7).round().astype(int))]
        errors = steps[["step", "mae", f"{rule} mae".replace(" ", "_")]].fillna(0)
        found.steps = {step: (ours, naive) for step, ours, naive in errors.itertuples(index=False)}
    if (series := report_table(build.name, "series", keys)) is not None:
        worst = series.nlargest(SHOWN, "mase")
        found.worst = pd.DataFrame(
            {
                "Series": [" / ".join(map(str, row)) for row in worst.iloc[:, : len(keys)].to_numpy()],
                "Average miss": worst.mae.map(amount),
                "As a share": [score_text("wape", share) for share in worst.wape],
                "Simple rule’s miss": worst.baseline_mae.map(amount),
            }
        )
    elif (scored := report_table(build.name, "predictions", ["time"])) is not None:
        found.worst = _largest_misses(scored[scored.step == 1], "time", "forecast")


def _add_cases(found: Exhibits, build: Build, schema: Schema) -> None:
    key = schema.name_of("key") or schema.name_of("entity") or "row"
    labels = ["actual", "prediction"] if schema.classes else []
    if (scored := report_table(build.name, "predictions", ["row", key, *labels])) is None:
        return
    key = str(scored.columns[list(scored).index("actual") - 1])
    if not schema.classes:
        found.worst = _largest_misses(scored, key, "prediction")
        return
    right = scored.actual == scored.prediction
    hardest = right.groupby(scored.actual).mean().nsmallest(SHOWN)
    found.classes = {str(name): float(share) for name, share in hardest.items()}
    wrong = scored[~right].nlargest(SHOWN, "probability")
    sure = wrong.probability.map("{:.0%}".format)
    found.worst = wrong[[key]].assign(
        **{"Was ": wrong.actual, "Model said ": wrong.prediction, "How sure ": sure}
    )
    if schema.image_shape and (picture := report_file(build.name, "plots/mistakes.png")).exists():
        found.mistakes = base64.b64encode(picture.read_bytes()).decode()


def _largest_misses(scored: pd.DataFrame, key: str, answer: str) -> pd.DataFrame:
    """The headings end in a space, which no key's name does."""
    worst = scored.loc[(miss := scored[answer] - scored.actual).abs().nlargest(SHOWN).index]
    cells = {"Was ": worst.actual, "Model said ": worst[answer], "Miss ": miss[worst.index]}
    return worst[[key]].assign(**{heading: values.map(amount) for heading, values in cells.items()})
