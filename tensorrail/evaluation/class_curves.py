"""A classifier's ROC, precision–recall and calibration curves."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.metrics import Truth, curves_by_class
from tensorrail.evaluation.ranking import Counts
from tensorrail.evaluation.style import ACTUAL, BASELINE, MAX_POINTS, MODEL, figure
from tensorrail.phrases import shorten

MAX_CURVES, BINS, CASES_IN_A_BIN = 10, 10, 20


def roc_curve(truth: Truth, probabilities: np.ndarray, classes: list[str]) -> Figure:
    drawing, axes = _square("ROC curve", "false positive rate", "recall")
    for code, counts in _rarest(truth, probabilities).items():
        _draw(axes, counts.false_alarm_rate, counts.recall, counts, truth, classes[code])
    axes.plot([0, 1], [0, 1], color=BASELINE, linestyle="--", label="chance")
    axes.legend(loc="lower right")
    return drawing


def precision_recall_curve(truth: Truth, probabilities: np.ndarray, classes: list[str]) -> Figure:
    drawing, axes = _square("Precision and recall", "recall", "precision")
    for code, counts in _rarest(truth, probabilities).items():
        # The first threshold finds nothing, so its precision is undefined.
        precision = np.append(counts.precision[1], counts.precision[1:])
        # A slope between two points would show a precision that no threshold has.
        _draw(axes, counts.recall, precision, counts, truth, classes[code], "steps-pre")
    if truth.decision:
        axes.axhline(
            np.mean(truth.actual == truth.decision.positive), color=BASELINE, ls="--", label="chance"
        )
    axes.legend(loc="best" if truth.decision else "lower left")
    return drawing


def calibration_curve(truth: Truth, probabilities: np.ndarray, classes: list[str]) -> Figure:
    """Of the positive class; or, among many classes, of the one answered."""
    codes = (
        np.full(len(truth.actual), truth.decision.positive)
        if truth.decision
        else probabilities.argmax(axis=1)
    )
    said, happened = probabilities[np.arange(len(codes)), codes], truth.actual == codes
    bins = np.array_split(np.argsort(said, kind="stable"), np.clip(len(said) // CASES_IN_A_BIN, 1, BINS))
    name = shorten(classes[truth.decision.positive], 20) if truth.decision else "the answer"
    drawing, axes = _square("Calibration", f"probability given to {name}", "how often that was right")
    axes.plot([0, 1], [0, 1], color=ACTUAL, linewidth=1, label="perfect")
    points = [(said[cases].mean(), happened[cases].mean()) for cases in bins]
    axes.plot(*zip(*points, strict=True), "o-", color=MODEL, label=f"model, {len(bins[-1]):,} cases a point")
    axes.legend(loc="upper left")
    return drawing


def _square(title: str, across: str, up: str) -> tuple[Figure, Any]:
    drawing, (axes,) = figure(5.4, 5.2)
    axes.set(title=f"{title}, on test", xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return drawing, axes


def _rarest(truth: Truth, probabilities: np.ndarray) -> dict[int, Counts]:
    curves = curves_by_class(truth, probabilities)
    return {
        code: curves[code]
        for code in sorted(sorted(curves, key=lambda code: curves[code].hits[-1])[:MAX_CURVES])
    }


def _draw(
    axes: Any,
    across: np.ndarray,
    up: np.ndarray,
    counts: Counts,
    truth: Truth,
    name: str,
    style: str = "default",
) -> None:
    shown = np.unique(np.linspace(0, len(across) - 1, MAX_POINTS).astype(int))
    axes.plot(across[shown], up[shown], drawstyle=style, label=shorten(name, 20))
    if truth.decision:
        at = counts.at(truth.decision.threshold)
        axes.plot(across[at], up[at], "o", color=ACTUAL, label=f"threshold {truth.decision.threshold:.3g}")
