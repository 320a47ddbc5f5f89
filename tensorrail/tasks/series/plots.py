"""Plots of series, in the data's own units and dates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tensorrail.evaluation.report import Evaluation
from tensorrail.evaluation.style import ACTUAL, BASELINE, MODEL, figure, shorten
from tensorrail.tasks.series.intervals import LEVELS

MAX_SERIES = 4
LEGEND_BELOW: dict[str, Any] = {
    "loc": "upper center",
    "bbox_to_anchor": (0.5, 0),
    "borderaxespad": 3.8,
    "ncols": 4,
}


def future(test: Evaluation, forecast: pd.DataFrame, verdict: str) -> Figure:
    """The recent history of each series, then its forecast."""
    dataset = test.dataset
    calendar, times, groups = dataset.timeline()
    steps = len(forecast) // len(dataset.labels.groups)
    drawing, panels = _panels(test, f"Forecast. On test: {verdict}")
    for series, axes in panels:
        rows = np.flatnonzero(groups == series)[-max(120, 5 * steps) :]
        ahead = forecast.iloc[series * steps : (series + 1) * steps]
        # The lines start from the last value, so that a single step can be seen.
        when = np.append(
            calendar.show(times[rows[-1:]]), ahead.iloc[:, int(bool(dataset.schema.name_of("entity")))]
        )
        path = {
            name: np.append(dataset.targets[rows[-1]], ahead[name])
            for name in ahead.columns[-1 - 2 * len(LEVELS) :]
        }
        axes.plot(
            calendar.show(times[rows]), dataset.targets[rows], color=ACTUAL, linewidth=1, label="history"
        )
        axes.plot(when, path["forecast"], color=MODEL, marker="." if steps < 30 else "", label="forecast")
        for level, alpha in zip(LEVELS, (0.25, 0.12), strict=True):
            band = path[f"lower_{level}"], path[f"upper_{level}"]
            axes.fill_between(when, *band, color=MODEL, alpha=alpha, linewidth=0, label=f"{level}% interval")
    drawing.axes[-1].legend(**LEGEND_BELOW)
    return drawing


def backtest(test: Evaluation) -> Figure:
    """The end of the test span, with forecasts from origins that are one horizon apart."""
    actual, origins, dataset = test.cases.truth.actual, test.cases.rows, test.dataset
    calendar, times, groups = dataset.timeline()
    horizon = actual.shape[1]
    drawing, panels = _panels(test, f"The end of the test span, forecast {horizon} step(s) at a time")
    for series, axes in panels:
        cases = _a_horizon_apart(origins, np.flatnonzero(groups[origins] == series), horizon)
        when = calendar.show(times[origins[cases, None] + np.arange(1, horizon + 1)].ravel())
        axes.plot(when, actual[cases].ravel(), color=ACTUAL, linewidth=2, label="actual")
        # Each forecast is a line of its own, so that the jump to the next is not taken for a prediction.
        pieces = (horizon, -1) if horizon > 1 else (-1, 1)
        for label, color, values in (
            (test.rule, BASELINE, test.baseline),
            ("model", MODEL, test.predicted),
        ):
            lines = axes.plot(
                when.reshape(pieces, order="F"),
                values[cases].ravel().reshape(pieces, order="F"),
                color=color,
                linewidth=1.2,
            )
            lines[0].set_label(label)
    drawing.axes[-1].legend(**LEGEND_BELOW)
    return drawing


def _a_horizon_apart(origins: np.ndarray, cases: np.ndarray, horizon: int) -> np.ndarray:
    """The last few of one series' cases whose forecasts don't overlap."""
    chosen: list[int] = []
    while len(cases) and len(chosen) < max(3, 120 // horizon):
        chosen.insert(0, cases[-1])
        cases = cases[origins[cases] <= origins[cases[-1]] - horizon]
    return np.array(chosen)


def errors_by_step(test: Evaluation, by_step: pd.DataFrame) -> Figure:
    drawing, (axes,) = figure()
    baseline = by_step[f"{test.rule} mae".replace(" ", "_")]
    axes.plot(by_step.step, baseline, color=BASELINE, label=test.rule)
    axes.plot(by_step.step, by_step.mae, color=MODEL, label="model")
    if (horizon := test.cases.truth.actual.shape[1]) < by_step.step.max():
        axes.axvline(horizon + 0.5, color=ACTUAL, linestyle=":", label="forecasts fed back from here")
    axes.set(title="Test error for each step ahead", xlabel="steps ahead", ylabel="MAE", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return drawing


def _panels(test: Evaluation, title: str) -> tuple[Figure, Iterator[tuple[int, Any]]]:
    """One panel for each of the first few series that have test cases."""
    schema, names = test.dataset.schema, test.dataset.labels.groups
    shown = np.unique(test.dataset.timeline()[2][test.cases.rows])[:MAX_SERIES]
    drawing, panels = figure(9, 2.5 + 2 * len(shown), rows=len(shown))
    for series, axes in zip(shown, panels, strict=True):
        axes.set_ylabel(shorten(names[series] or schema.target.name))
    panels[0].set_title(
        title + (f" ({len(shown)} of {len(names)} series)" if schema.name_of("entity") else "")
    )
    panels[-1].set_xlabel(shorten(str(schema.name_of("time"))))
    return drawing, zip(shown, panels, strict=True)
