"""Plots of series, in the data's own units and dates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tensorrail.data.calendars.calendar import Calendar
from tensorrail.data.calendars.weeks import mondays
from tensorrail.data.storage.dataset import Dataset
from tensorrail.evaluation.report import Evaluation
from tensorrail.evaluation.style import ACTUAL, BASELINE, MODEL, figure
from tensorrail.phrases import shorten
from tensorrail.tasks.series.intervals import LEVELS

MAX_SERIES = 4
LEGEND_BELOW: dict[str, Any] = {
    "loc": "upper center",
    "bbox_to_anchor": (0.5, 0),
    "borderaxespad": 3.8,
    "ncols": 4,
}


def future(test: Evaluation, forecast: pd.DataFrame, verdict: str) -> Figure:
    """The recent history of the largest series, then their forecasts."""
    dataset, live = test.dataset, np.flatnonzero(test.dataset.running)
    calendar, times, groups = dataset.timeline()
    steps, first = len(forecast) // len(live), list(forecast).index("forecast")
    sizes = np.abs(forecast["forecast"].to_numpy()).reshape(-1, steps).sum(axis=1)
    largest = live[np.argsort(-sizes, kind="stable")]
    drawing, panels = _panels(test, f"Forecast. On test: {verdict}", largest, "largest")
    for series, axes in panels:
        rows, start = (
            np.flatnonzero(groups == series)[-max(120, 5 * steps) :],
            live.searchsorted(series) * steps,
        )
        ahead = forecast.iloc[start : start + steps]
        # The lines start from the last value, so that a single step can be seen.
        past = _on_axis(calendar, calendar.show(times[rows]))
        when = np.append(past[-1:], _on_axis(calendar, ahead.iloc[:, first - 1].to_numpy()))
        path = {name: np.append(dataset.targets[rows[-1]], ahead[name]) for name in ahead.columns[first:]}
        axes.plot(past, dataset.targets[rows], color=ACTUAL, linewidth=1, label="history")
        axes.plot(when, path["forecast"], color=MODEL, marker="." if steps < 30 else "", label="forecast")
        for level, alpha in zip(LEVELS, (0.25, 0.12), strict=True):
            band = path[f"lower_{level}"], path[f"upper_{level}"]
            axes.fill_between(when, *band, color=MODEL, alpha=alpha, linewidth=0, label=f"{level}% interval")
    drawing.axes[-1].legend(**LEGEND_BELOW)
    return drawing


def backtest(test: Evaluation, ranked: pd.Index, quality: str) -> Figure:
    """The end of the test span, with forecasts from origins that are one horizon apart."""
    origins, dataset = test.cases.rows, test.dataset
    calendar, times, groups = dataset.timeline()
    horizon = test.cases.truth.actual.shape[1]
    title = f"The end of the test span, forecast {horizon} step(s) at a time"
    drawing, panels = _panels(test, title, ranked.to_numpy(), quality)
    for series, axes in panels:
        cases = _a_horizon_apart(origins, np.flatnonzero(groups[origins] == series), horizon)
        when = _on_axis(calendar, calendar.show(_times_after(dataset, origins[cases], horizon).ravel()))
        # Every row, as the forecasts shown may leave steps out.
        rows = np.arange(origins[cases[0]] + 1, dataset.bounds(origins[cases[-1:]])[1][0])
        past = _on_axis(calendar, calendar.show(times[rows]))
        axes.plot(past, dataset.targets[rows], color=ACTUAL, linewidth=2, label="actual")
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


def _on_axis(calendar: Calendar, shown: np.ndarray) -> np.ndarray:
    """Weeks such as 202352 would jump at each year's end."""
    return mondays(shown) if calendar.numbered_weeks else shown


def _times_after(dataset: Dataset, origins: np.ndarray, steps: int) -> np.ndarray:
    """[origins, steps]: those of the rows that follow, and of the calendar once the series has ended."""
    (calendar, times, _), rows = dataset.timeline(), origins[:, None] + np.arange(1, steps + 1)
    inside = rows < dataset.bounds(origins)[1][:, None]
    return np.where(inside, times[rows * inside], calendar.future(times[origins], steps))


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


def _panels(
    test: Evaluation, title: str, ranked: np.ndarray, quality: str
) -> tuple[Figure, Iterator[tuple[int, Any]]]:
    """One panel for each of the first few series of a ranking."""
    schema, names, shown = test.dataset.schema, test.dataset.labels.groups, ranked[:MAX_SERIES]
    drawing, panels = figure(9, 2.5 + 2 * len(shown), rows=len(shown))
    for series, axes in zip(shown, panels, strict=True):
        axes.set_ylabel(shorten(schema.target.name))
        if names[series]:
            label = f"{shorten('/'.join(schema.names_of('entity')))}: {shorten(names[series])}"
            axes.text(0.01, 0.97, label, fontsize="small", va="top", transform=axes.transAxes)
    which = f"\nThe {len(shown)} {quality} of {len(ranked):,} series" if len(shown) < len(ranked) else ""
    panels[0].set_title(title + which)
    panels[-1].set_xlabel(shorten(str(schema.name_of("time"))))
    return drawing, zip(shown, panels, strict=True)
