"""A classifier's predictions, confusion matrix, worst mistakes, curves and boundary."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tensorrail.evaluation.class_curves import calibration_curve, precision_recall_curve, roc_curve
from tensorrail.evaluation.decisions import decide
from tensorrail.evaluation.report import Evaluation, Report
from tensorrail.evaluation.style import BASELINE, figure
from tensorrail.phrases import shorten
from tensorrail.tasks.tables.answers import class_columns, keyed
from tensorrail.tasks.tables.surface import numeric_inputs, surface

MAX_CLASSES_SHOWN, MAX_MISTAKES = 20, 12


def add_to(report: Report, test: Evaluation, pictures_of: Callable[[np.ndarray], np.ndarray | None]) -> None:
    classes, truth, rows = test.dataset.schema.classes, test.cases.truth, test.cases.rows
    answers = decide(test.predicted, truth.decision)
    keys = test.dataset.keys(rows)
    confidence = test.predicted[np.arange(len(rows)), answers]
    columns = class_columns(test.predictor.card, test.predicted)
    columns = {"actual": np.array(classes)[truth.actual], **columns, "probability": confidence}
    table = report.tables["predictions"] = keyed(keys, columns)
    if truth.decision:
        positive = classes[truth.decision.positive]
        report.metrics["decision"] = {"positive": positive, "threshold": truth.decision.threshold}
    report.plots["confusion"] = _confusion(truth.actual, answers, classes)
    if np.ptp(truth.actual) and (not truth.decision or truth.decision.positive in truth.actual):
        report.plots["roc"] = roc_curve(truth, test.predicted, classes)
        report.plots["precision_recall"] = precision_recall_curve(truth, test.predicted, classes)
    report.plots["calibration"] = calibration_curve(truth, test.predicted, classes)
    mistakes = table[table.actual != table.prediction].nlargest(MAX_MISTAKES, "probability")
    if len(mistakes):
        key, names = list(keys.items())[-1]
        labels = [f"{key} {name}" if key != "file" else name for name in names[mistakes.index]]
        pictures = pictures_of(rows[mistakes.index])
        mistakes = mistakes[["actual", "prediction", "probability"]].set_axis(labels)
        report.plots["mistakes"] = _list(mistakes) if pictures is None else _gallery(mistakes, pictures)
    if numeric_inputs(test) == 2:
        title = "The decision boundary, under the test cases"
        report.plots["boundary"] = surface(
            test, title, lambda chances: decide(chances, truth.decision), "coolwarm"
        )


def _confusion(actual: np.ndarray, answers: np.ndarray, classes: list[str]) -> Figure:
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (actual, answers), 1)
    shown = np.sort(np.argsort(counts.diagonal() - counts.sum(axis=1), kind="stable")[:MAX_CLASSES_SHOWN])
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    side = 4.2 + 0.2 * len(shown)
    drawing, (axes,) = figure(side, side)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts[np.ix_(shown, shown)]):
        if count:
            color = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, count, color=color, ha="center", va="center", in_layout=False)
    labels = [shorten(classes[code], 20) for code in shown]
    slant = {"rotation": 40, "ha": "right"} if max(map(len, labels)) * len(labels) > 40 else {}
    axes.set_xticks(range(len(shown)), labels, **slant)
    axes.set_yticks(range(len(shown)), labels)
    which = "" if len(shown) == len(classes) else f": the {len(shown)} most confused classes"
    axes.set(title=f"Test cases{which}", xlabel="predicted", ylabel="actual")
    return drawing


def _gallery(mistakes: pd.DataFrame, pictures: np.ndarray) -> Figure:
    rows = math.ceil(len(mistakes) / 6)
    drawing, panels = figure(10, 0.6 + 2.2 * rows, rows, 6)
    for axes in panels:
        axes.set_axis_off()
    for axes, picture, (name, actual, said, chance) in zip(
        panels, pictures, mistakes.itertuples(), strict=False
    ):
        axes.imshow(picture, cmap="gray")
        title = f"{shorten(name.rpartition('/')[2], 20)}\nis {shorten(actual, 14)}\nsaid {shorten(said, 12)}"
        axes.set_title(f"{title}, {chance:.0%}", fontsize=9)
    drawing.suptitle("The most confident mistakes")
    return drawing


def _list(mistakes: pd.DataFrame) -> Figure:
    labels = [
        f"{shorten(name)}: is {shorten(actual, 20)}, said {shorten(said, 20)}"
        for name, actual, said, _ in mistakes.itertuples()
    ]
    drawing, (axes,) = figure(9, 1.4 + 0.3 * len(labels))
    axes.barh(range(len(labels), 0, -1), mistakes.probability, color=BASELINE, tick_label=labels)
    axes.set(title="The most confident mistakes", xlabel="probability given to the wrong class", xlim=(0, 1))
    return drawing
