"""A forecaster's baselines, coverage, error for each step ahead, and future."""

from typing import cast

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Part
from tensorrail.evaluation import metrics, significance
from tensorrail.evaluation.report import Findings, Report
from tensorrail.tasks.scoring import Outcome, judge_forecasting
from tensorrail.tasks.series import intervals, naive, plots
from tensorrail.tasks.series.encoding import Forecasting
from tensorrail.tasks.series.future import future_table

MAX_LINES = 100_000


def add_to(findings: Findings, report: Report) -> None:
    model, dataset, test = findings.model, findings.dataset, findings.test
    task = cast(Forecasting, model.task)
    horizon = task.window.horizon
    steps, widths = findings.settings.forecast_steps or horizon, model.card.intervals
    by_step = _by_step(findings, findings.rows, test, widths)
    for level, half_widths in widths.items():
        band = intervals.bands(dataset, task.window, findings.rows, test.predicted, half_widths)
        report.metrics["test"][f"coverage_{level}"] = metrics.coverage(test.actual, *band)
    report.metrics["naive"] = {
        name.replace(" ", "_"): test.measure(rule) for name, rule in test.rules.items()
    }
    _compare_with_a_constant(findings, report)
    if steps > horizon:  # Feeding forecasts back is slow, so those steps are judged on a sample of origins.
        further = task.calibrate(model.predict, dataset, steps)
        widths = {level: widths[level] + further[level][horizon:] for level in widths}
        origins = intervals.sample_origins(dataset, Part.TEST, task.window, steps)
        recursive = _by_step(findings, origins, judge_forecasting(model, dataset, origins, steps), widths)
        by_step = pd.concat([by_step, recursive[recursive.step > horizon]])
    report.forecast = future_table(task, model.final.predict, dataset, steps, widths)
    report.tables |= {"steps": by_step, "predictions": _predictions(findings)}
    report.plots["forecast"] = plots.future(
        findings, report.forecast, report.metrics["comparison"]["verdict"]
    )
    report.plots["test"] = plots.backtest(findings)
    if len(by_step) > 1:
        report.plots["steps"] = plots.errors_by_step(findings, by_step)


def _compare_with_a_constant(findings: Findings, report: Report) -> None:
    """Noise around a level makes every naive rule look bad, so beating them may take no skill."""
    constant = report.metrics["naive"]["median"] = findings.test.measure(
        naive.medians(findings.dataset, findings.rows)
    )
    comparison = report.metrics["comparison"]
    if comparison["verdict"] == significance.BEATS and constant["mae"] <= report.metrics["test"]["mae"]:
        comparison["verdict"] += ", but not a constant"
        report.summary += f"; but the series' median does as well, with {constant['mae']:.4g}"


def _by_step(
    findings: Findings, origins: np.ndarray, outcome: Outcome, widths: dict[int, list[float]]
) -> pd.DataFrame:
    actual, window = outcome.actual, findings.model.card.plan.window
    steps = np.flatnonzero(~np.isnan(actual).all(axis=0))
    columns = {"step": steps + 1}
    for name, predicted in {
        "": outcome.predicted,
        **{f"{rule} ": p for rule, p in outcome.rules.items()},
    }.items():
        columns[f"{name}mae".replace(" ", "_")] = np.array(
            [metrics.mae(actual[:, s], predicted[:, s]) for s in steps]
        )
    for level, half_widths in widths.items():
        lower, upper = intervals.bands(findings.dataset, window, origins, outcome.predicted, half_widths)
        columns[f"coverage_{level}"] = np.array(
            [metrics.coverage(actual[:, s], lower[:, s], upper[:, s]) for s in steps]
        )
    return pd.DataFrame(columns)


def _predictions(findings: Findings) -> pd.DataFrame:
    """Each scored forecast, or the latest of very many."""
    test, meaning = findings.test, findings.dataset.meaning
    calendar, times, groups = findings.dataset.timeline()
    case, step = (positions[-MAX_LINES:] for positions in np.nonzero(~np.isnan(test.actual)))
    origins = findings.rows[case]
    columns = {"series": np.array(meaning.series)[groups[origins]]} if meaning.group else {}
    return pd.DataFrame(
        {
            **columns,
            "origin": calendar.show(times[origins]),
            "step": step + 1,
            "time": calendar.show(times[origins + step + 1]),
            "actual": test.actual[case, step],
            "forecast": test.predicted[case, step],
            "baseline": test.rules[findings.rule][case, step],
        }
    )
