"""A forecaster's baselines, coverage, errors by step and by series, and future."""

import numpy as np
import pandas as pd

from tensorrail.data.storage.dataset import Part
from tensorrail.evaluation.comparison import verdict
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.models.scores import quantile_loss
from tensorrail.tasks.report import Reporting
from tensorrail.tasks.series import breakdown, encoding, intervals, plots, scoring, shared_luck
from tensorrail.tasks.series.future import Widths, forecast_columns, forecasts, future_table, totals_table
from tensorrail.tasks.series.quantiles import COLUMNS


class ForecastingReporting(Reporting):
    def add_to(self, report: Report, test: Evaluation) -> None:
        cases, card = test.cases, test.predictor.card
        steps, widths = test.settings.forecast_steps or card.windowing.horizon, card.calibration.intervals
        columns = forecast_columns(test.predictor, test.dataset, cases.rows, self.answers, widths)
        _add_scores(report, test, columns)
        _judge_across_series(report, test)
        by_step, by_series = breakdown.by_step(cases, columns), breakdown.by_series(test, columns)
        if steps > card.windowing.horizon:
            further, widths = _past_the_horizon(test, steps)
            by_step = pd.concat([by_step, further])
        report.forecast = future_table(test.predictor.final, test.dataset, steps, widths)
        report.tables |= {"steps": by_step, "predictions": breakdown.predictions(test, columns)}
        report.plots["forecast"] = plots.future(
            test, report.forecast, report.metrics["comparison"]["verdict"]
        )
        report.plots["test"] = plots.backtest(test, by_series.index, "largest")
        if len(by_step) > 1:
            report.plots["steps"] = plots.errors_by_step(test, by_step)
        if len(test.dataset.labels.groups) > 1:
            report.tables |= {"series": by_series, "totals": totals_table(report.forecast)}
        if len(by_series) > plots.MAX_SERIES:
            report.plots["worst"] = plots.backtest(
                test, by_series.mase.sort_values(ascending=False).index, "worst"
            )


def _add_scores(report: Report, test: Evaluation, columns: breakdown.Columns) -> None:
    cases = test.cases
    quantiles = np.stack([breakdown.median_of(columns), *(columns[name] for name in COLUMNS[2:])], axis=-1)
    report.metrics["test"]["quantile_loss"] = quantile_loss(cases.truth.actual, quantiles)
    report.metrics["test"] |= breakdown.coverages(cases.truth.actual, columns)
    report.metrics["naive"] = {
        name.replace(" ", "_"): cases.scores(rule, test.metric) for name, rule in cases.rules.items()
    }


def _judge_across_series(report: Report, test: Evaluation) -> None:
    """Where the test span alone is too short to tell."""
    comparison, error = report.metrics["comparison"], METRICS[test.metric].error
    if comparison["beats"] is not None or (chance := shared_luck.p_value(test)) is None:
        return
    leads = error(test.cases.truth, test.predicted) < error(test.cases.truth, test.baseline)
    comparison |= verdict(chance, better=leads, worse=not leads)


def _past_the_horizon(test: Evaluation, steps: int) -> tuple[pd.DataFrame, Widths]:
    """Feeding forecasts back is slow, so those steps are calibrated and scored on a sample of origins."""
    predictor, dataset, card = test.predictor, test.dataset, test.predictor.card
    assert isinstance(predictor.encoding, encoding.ForecastingEncoding)
    horizon, widths = card.windowing.horizon, card.calibration.intervals
    if widths:
        further = predictor.encoding.intervals(predictor.answer, dataset, steps)
        widths = {level: known + further[level][horizon:] for level, known in widths.items()}
    origins = intervals.sample_origins(dataset, Part.TEST, card.windowing, steps)
    cases = scoring.ForecastingScoring().held_out(card, dataset, origins, steps)
    answers = forecasts(predictor, dataset, cases.rows, steps)
    by_step = breakdown.by_step(cases, forecast_columns(predictor, dataset, cases.rows, answers, widths))
    return by_step[by_step.step > horizon], widths
