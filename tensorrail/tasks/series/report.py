"""A forecaster's baselines, coverage, error for each step ahead, and future."""

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Part
from tensorrail.evaluation.metrics import METRICS, absolute_errors, coverage, known_mean
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.tasks.report import Reporting
from tensorrail.tasks.scoring import HeldOut
from tensorrail.tasks.series import encoding, intervals, naive, plots, scoring
from tensorrail.tasks.series.future import forecasts, future_table

MAX_LINES = 100_000
Widths = dict[int, list[float]]


class Forecasting(Reporting):
    def add_to(self, report: Report, test: Evaluation) -> None:
        cases, card = test.cases, test.predictor.card
        steps, widths = test.settings.forecast_steps or card.windowing.horizon, card.calibration.intervals
        by_step, coverages = _by_step(test, cases, test.predicted, widths)
        report.metrics["test"] |= coverages
        report.metrics["naive"] = {
            name.replace(" ", "_"): cases.scores(rule, test.metric) for name, rule in cases.rules.items()
        }
        _compare_with_a_constant(report, test)
        if steps > card.windowing.horizon:
            further, widths = _past_the_horizon(test, steps)
            by_step = pd.concat([by_step, further])
        report.forecast = future_table(test.predictor.final, test.dataset, steps, widths)
        report.tables |= {"steps": by_step, "predictions": _predictions(test)}
        report.plots["forecast"] = plots.future(
            test, report.forecast, report.metrics["comparison"]["verdict"]
        )
        report.plots["test"] = plots.backtest(test)
        if len(by_step) > 1:
            report.plots["steps"] = plots.errors_by_step(test, by_step)


def _compare_with_a_constant(report: Report, test: Evaluation) -> None:
    """Noise around a level makes every naive rule look bad, so beating them may take no skill."""
    medians, error = naive.medians(test.dataset, test.cases.rows), METRICS[test.metric].error
    report.metrics["naive"]["median"] = test.cases.scores(medians, test.metric)
    comparison, truth = report.metrics["comparison"], test.cases.truth
    if comparison["beats"] and error(truth, medians) <= error(truth, test.predicted):
        comparison |= {"beats": False, "verdict": "no better than a constant"}


def _past_the_horizon(test: Evaluation, steps: int) -> tuple[pd.DataFrame, Widths]:
    """Feeding forecasts back is slow, so those steps are calibrated and scored on a sample of origins."""
    predictor, dataset, card = test.predictor, test.dataset, test.predictor.card
    assert isinstance(predictor.encoding, encoding.Forecasting)
    horizon, further = card.windowing.horizon, predictor.encoding.intervals(predictor.answer, dataset, steps)
    widths = {level: known + further[level][horizon:] for level, known in card.calibration.intervals.items()}
    origins = intervals.sample_origins(dataset, Part.TEST, card.windowing, steps)
    cases = scoring.Forecasting().held_out(card, dataset, origins, steps)
    by_step, _ = _by_step(test, cases, forecasts(predictor, dataset, cases.rows, steps), widths)
    return by_step[by_step.step > horizon], widths


def _by_step(
    test: Evaluation, cases: HeldOut, predicted: np.ndarray, widths: Widths
) -> tuple[pd.DataFrame, dict[str, float]]:
    """The errors and coverages at each step ahead, and the coverages over all steps."""
    actual = cases.truth.actual
    steps = np.flatnonzero(~np.isnan(actual).all(axis=0))
    columns, overall = {"step": steps + 1}, {}
    for name, values in {"": predicted, **{f"{rule} ": each for rule, each in cases.rules.items()}}.items():
        errors = absolute_errors(cases.truth, values)
        columns[f"{name}mae".replace(" ", "_")] = np.array([known_mean(errors[:, step]) for step in steps])
    volatility = intervals.volatility(test.dataset, test.predictor.card.windowing, cases.rows)
    for level, half_widths in widths.items():
        lower, upper = intervals.bands(test.dataset, cases.rows, predicted, volatility, half_widths)
        overall[f"coverage_{level}"] = coverage(actual, lower, upper)
        columns[f"coverage_{level}"] = np.array(
            [coverage(actual[:, s], lower[:, s], upper[:, s]) for s in steps]
        )
    return pd.DataFrame(columns), overall


def _predictions(test: Evaluation) -> pd.DataFrame:
    """Each scored forecast, or the latest of very many."""
    actual, (calendar, times, groups) = test.cases.truth.actual, test.dataset.timeline()
    case, step = (positions[-MAX_LINES:] for positions in np.nonzero(~np.isnan(actual)))
    origins, names = test.cases.rows[case], np.array(test.dataset.labels.groups)
    return pd.DataFrame(
        {
            **({"series": names[groups[origins]]} if test.dataset.schema.name_of("entity") else {}),
            "origin": calendar.show(times[origins]),
            "step": step + 1,
            "time": calendar.show(times[origins + step + 1]),
            "actual": actual[case, step],
            "forecast": test.predicted[case, step],
            "baseline": test.baseline[case, step],
        }
    )
