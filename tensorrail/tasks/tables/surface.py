"""A model of two numeric inputs, drawn over their plane."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.report import Evaluation
from tensorrail.evaluation.style import MAX_POINTS, figure
from tensorrail.phrases import shorten

SIDE = 150


def numeric_inputs(test: Evaluation) -> int:
    """How many inputs a table of complete numbers has; 0 for any other data."""
    dataset = test.dataset
    plain = all(column.type == "number" for column in dataset.schema.inputs)
    return len(dataset.schema.inputs) if plain and not dataset.scaling.incomplete else 0


def answers_at(test: Evaluation, points: np.ndarray) -> np.ndarray:
    return test.predictor.encoding.in_batches(test.predictor.answer, points)


def surface(test: Evaluation, title: str, height: Callable[[np.ndarray], np.ndarray], colors: str) -> Figure:
    """`height` turns predictions into numbers like the targets. Test cases are dots in the same colors."""
    dataset, rows = test.dataset, test.cases.rows[:: len(test.cases.rows) // MAX_POINTS + 1]
    points, targets = dataset.values[rows], dataset.targets[rows]
    across, up = np.meshgrid(*np.linspace(np.nanmin(points, axis=0), np.nanmax(points, axis=0), SIDE).T)
    heights = height(answers_at(test, np.stack([across.ravel(), up.ravel()], axis=1)))
    drawing, (axes,) = figure(6.4, 5.2)
    shades = {"cmap": colors, "vmin": targets.min(), "vmax": targets.max()}
    axes.pcolormesh(across, up, heights.reshape(SIDE, SIDE), alpha=0.45, **shades)
    dots = axes.scatter(*points.T, c=targets, s=14, edgecolors="white", linewidths=0.4, **shades)
    schema = dataset.schema
    axes.set(title=title, xlabel=shorten(schema.input_names[0]), ylabel=shorten(schema.input_names[1]))
    bar = drawing.colorbar(dots, label=shorten(schema.target.name))
    if schema.classes:
        bar.set_ticks(
            np.unique(targets).tolist(),
            labels=[shorten(schema.classes[int(code)], 20) for code in np.unique(targets)],
        )
    return drawing
