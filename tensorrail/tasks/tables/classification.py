"""A classifier's predictions, confusion matrix, worst mistakes and boundary."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tensorrail.evaluation.report import Findings, Report
from tensorrail.evaluation.style import BASELINE, figure, shorten
from tensorrail.tasks.tables.surface import numeric_inputs, surface

MAX_CLASSES_SHOWN, MAX_MISTAKES = 20, 12


def add_to(findings: Findings, report: Report) -> None:
    test, classes = findings.test, np.array(findings.dataset.meaning.classes)
    table = pd.DataFrame(
        {
            "row": findings.dataset.places(findings.rows),
            "actual": classes[test.actual],
            "prediction": classes[test.predicted.argmax(axis=1)],
            "probability": test.predicted.max(axis=1),
        }
    )
    report.tables["predictions"] = table
    report.plots["confusion"] = _confusion(findings)
    mistakes = table[table.actual != table.prediction].nlargest(MAX_MISTAKES, "probability")
    if len(mistakes):
        pictures = _pictures(findings, findings.rows[mistakes.index])
        report.plots["mistakes"] = _list(mistakes) if pictures is None else _gallery(mistakes, pictures)
    if numeric_inputs(findings) == 2:
        title = "The decision boundary, under the test cases"
        report.plots["boundary"] = surface(
            findings, title, lambda chances: chances.argmax(axis=1), "coolwarm"
        )


def _confusion(findings: Findings) -> Figure:
    test, classes = findings.test, findings.dataset.meaning.classes
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (test.actual, test.predicted.argmax(axis=1)), 1)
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


def _pictures(findings: Findings, rows: np.ndarray) -> np.ndarray | None:
    """Those rows as images, if they are images or a square of columns named pixel…"""
    columns, values = findings.dataset.meaning.columns, findings.dataset.values[rows]
    if not columns:
        return values
    side = math.isqrt(len(columns))
    is_square = side**2 == len(columns) and all(name.lower().startswith("pixel") for name in columns)
    return values.reshape(-1, side, side) if is_square else None


def _gallery(mistakes: pd.DataFrame, pictures: np.ndarray) -> Figure:
    rows = math.ceil(len(mistakes) / 6)
    drawing, panels = figure(9, 0.6 + 1.9 * rows, rows, 6)
    for axes in panels:
        axes.set_axis_off()
    for axes, picture, (_, actual, predicted, chance) in zip(
        panels, pictures, mistakes.to_numpy(), strict=False
    ):
        axes.imshow(picture, cmap="gray")
        axes.set_title(f"is {shorten(actual, 14)}\nsaid {shorten(predicted, 12)}, {chance:.0%}", fontsize=9)
    drawing.suptitle("The most confident mistakes")
    return drawing


def _list(mistakes: pd.DataFrame) -> Figure:
    labels = [
        f"row {row}: is {shorten(actual, 20)}, said {shorten(predicted, 20)}"
        for row, actual, predicted, _ in mistakes.to_numpy()
    ]
    drawing, (axes,) = figure(8, 1.4 + 0.3 * len(labels))
    axes.barh(labels[::-1], mistakes.probability[::-1], color=BASELINE)
    axes.set(title="The most confident mistakes", xlabel="probability given to the wrong class", xlim=(0, 1))
    return drawing
