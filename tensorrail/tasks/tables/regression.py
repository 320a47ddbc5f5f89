"""A regression's weights, predictions and plots."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tensorrail.evaluation.report import Findings, Report
from tensorrail.evaluation.style import ACTUAL, BASELINE, MAX_POINTS, MODEL, figure, shorten
from tensorrail.tasks.tables.surface import numeric_inputs, surface


def add_to(findings: Findings, report: Report) -> None:
    inputs, test, card = numeric_inputs(findings), findings.test, findings.model.card
    if inputs and card.model.kind == "linear" and not card.meaning.scaling.logarithm:
        report.metrics |= _weights(findings)
    if inputs == 1:
        report.plots["fit"] = _curve(findings)
    if inputs == 2:
        report.plots["fit"] = surface(
            findings, "The fit, under the test cases", lambda values: values, "viridis"
        )
    report.plots["predictions"] = _against_actual(findings)
    columns = {
        "row": findings.dataset.places(findings.rows),
        "actual": test.actual,
        "prediction": test.predicted,
    }
    report.tables["predictions"] = pd.DataFrame(columns)


def _weights(findings: Findings) -> dict[str, Any]:
    """In the data's own units, read off the saved model by moving one input at a time from the center."""
    meaning = findings.dataset.meaning
    center, scale = np.array(meaning.scaling.inputs.center), np.array(meaning.scaling.inputs.scale)
    middle, *moved = findings.model.predict(np.vstack([center, center + np.diag(scale)]))
    weights = (np.array(moved) - middle) / scale
    return {
        "weights": dict(zip(meaning.columns, weights.tolist(), strict=True)),
        "bias": middle - weights @ center,
    }


def _curve(findings: Findings) -> Figure:
    """The fit of one input, as it improved."""
    model, meaning = findings.model, findings.dataset.meaning
    inputs = findings.dataset.values[findings.rows]
    line = np.linspace(np.nanmin(inputs), np.nanmax(inputs), 200)[:, None]
    drawing, (axes,) = figure()
    every = len(inputs) // MAX_POINTS + 1
    axes.plot(
        inputs[::every], findings.test.actual[::every], ".", color=ACTUAL, alpha=0.3, label="test cases"
    )
    saved = model.network.get_weights()
    earlier = {
        step: weights
        for step, weights in model.card.curves.snapshots.items()
        if step < model.card.curves.kept_step
    }
    for order, (step, weights) in enumerate(earlier.items(), 1):
        model.network.set_weights(
            [np.reshape(flat, array.shape) for flat, array in zip(weights, saved, strict=True)]
        )
        axes.plot(
            line,
            model.predict(line),
            color=BASELINE,
            alpha=order / len(earlier),
            linewidth=1,
            label=f"step {step:,}",
        )
    model.network.set_weights(saved)
    axes.plot(line, model.predict(line), color=MODEL, linewidth=2, label="saved model")
    axes.set(
        title="The fit as it improved", xlabel=shorten(meaning.columns[0]), ylabel=shorten(meaning.target)
    )
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return drawing


def _against_actual(findings: Findings) -> Figure:
    test, target = findings.test, shorten(findings.dataset.meaning.target)
    every, ends = len(test.actual) // MAX_POINTS + 1, [test.actual.min(), test.actual.max()]
    drawing, (axes,) = figure(5.6, 5.2)
    axes.plot(test.actual[::every], test.predicted[::every], ".", color=MODEL, alpha=0.4, label="model")
    axes.plot(ends, ends, color=ACTUAL, linewidth=1, label="perfect")
    axes.axhline(test.rules[findings.rule][0], color=BASELINE, linestyle="--", label=findings.rule)
    axes.set(title="Test predictions", xlabel=f"actual {target}", ylabel=f"predicted {target}")
    axes.legend(loc="upper left")
    return drawing
