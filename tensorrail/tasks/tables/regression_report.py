"""A regression's weights, predictions and plots."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.metrics import coverage
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.evaluation.style import ACTUAL, BASELINE, MAX_POINTS, MODEL, figure
from tensorrail.models.predictor import Predictor
from tensorrail.phrases import shorten
from tensorrail.tasks.tables.answers import keyed
from tensorrail.tasks.tables.intervals import interval_ends
from tensorrail.tasks.tables.surface import answers_at, numeric_inputs, surface


def add_to(report: Report, test: Evaluation) -> None:
    inputs, card = numeric_inputs(test), test.predictor.card
    if (
        inputs
        and all(member.kind == "linear" for member in card.members.values())
        and not card.scaling.logarithm
    ):
        report.metrics |= _weights(test)
    if inputs == 1:
        report.plots["fit"] = _curve(test)
    if inputs == 2:
        report.plots["fit"] = surface(test, "The fit, under the test cases", lambda values: values, "viridis")
    report.plots |= {"predictions": _against_actual(test), "residuals": _residuals(test)}
    actual, ends = test.cases.truth.actual, interval_ends(test.predicted, card.calibration.bands)
    columns = {"actual": actual, "prediction": test.predicted} | {
        name: end.numpy() for name, end in ends.items()
    }
    for level in (80, 95) if ends else ():
        report.metrics["test"][f"coverage_{level}"] = coverage(
            actual, columns[f"lower_{level}"], columns[f"upper_{level}"]
        )
    report.tables["predictions"] = keyed(test.dataset.keys(test.cases.rows), columns)


def _weights(test: Evaluation) -> dict[str, Any]:
    """In the data's own units, read off the saved model by moving one input at a time from the center."""
    center, scale = np.array(test.dataset.scaling.inputs.center), np.array(test.dataset.scaling.inputs.scale)
    middle, *moved = answers_at(test, np.vstack([center, center + np.diag(scale)]))
    weights = (np.array(moved) - middle) / scale
    names = test.dataset.schema.input_names
    return {"weights": dict(zip(names, weights.tolist(), strict=True)), "bias": middle - weights @ center}


def _curve(test: Evaluation) -> Figure:
    """The fit of one input, as it improved."""
    schema, inputs = test.dataset.schema, test.dataset.values[test.cases.rows]
    line = np.linspace(np.nanmin(inputs), np.nanmax(inputs), 200)[:, None]
    drawing, (axes,) = figure()
    every = len(inputs) // MAX_POINTS + 1
    axes.plot(
        inputs[::every], test.cases.truth.actual[::every], ".", color=ACTUAL, alpha=0.3, label="test cases"
    )
    earlier = _earlier_answers(test.predictor, line)
    for order, (step, answers) in enumerate(earlier.items(), 1):
        axes.plot(
            line, answers, color=BASELINE, alpha=order / len(earlier), linewidth=1, label=f"step {step:,}"
        )
    axes.plot(line, answers_at(test, line), color=MODEL, linewidth=2, label="saved model")
    axes.set(
        title="The fit as it improved",
        xlabel=shorten(schema.input_names[0]),
        ylabel=shorten(schema.target.name),
    )
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return drawing


def _earlier_answers(predictor: Predictor, raw: np.ndarray) -> dict[int, np.ndarray]:
    """By step, what a lone member said while it learned."""
    (name, graph), *others = predictor.members.items()
    curves, answers = predictor.card.members[name].curves, {}
    for step, flat in curves.snapshots.items():
        if step < curves.kept_step and not others:
            pairs = zip(flat, graph.weights, strict=True)
            answers[step] = graph.function(
                raw, *(np.array(new, np.float32).reshape(kept.shape) for new, kept in pairs)
            )
    return answers


def _against_actual(test: Evaluation) -> Figure:
    actual, target = test.cases.truth.actual, shorten(test.dataset.schema.target.name)
    every, ends = len(actual) // MAX_POINTS + 1, [actual.min(), actual.max()]
    drawing, (axes,) = figure(5.6, 5.2)
    axes.plot(actual[::every], test.predicted[::every], ".", color=MODEL, alpha=0.4, label="model")
    axes.plot(ends, ends, color=ACTUAL, linewidth=1, label="perfect")
    axes.axhline(test.baseline[0], color=BASELINE, linestyle="--", label=test.rule)
    axes.set(title="Test predictions", xlabel=f"actual {target}", ylabel=f"predicted {target}")
    axes.legend(loc="upper left")
    return drawing


def _residuals(test: Evaluation) -> Figure:
    residuals, target = test.cases.truth.actual - test.predicted, shorten(test.dataset.schema.target.name)
    every = len(residuals) // MAX_POINTS + 1
    drawing, (axes,) = figure()
    axes.plot(test.predicted[::every], residuals[::every], ".", color=MODEL, alpha=0.4)
    axes.axhline(0, color=ACTUAL, linewidth=1)
    axes.set(title="Test residuals", xlabel=f"predicted {target}", ylabel="actual − predicted")
    return drawing
