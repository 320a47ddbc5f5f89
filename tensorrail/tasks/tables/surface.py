"""A model of two numeric inputs, drawn over their plane."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.report import Findings
from tensorrail.evaluation.style import MAX_POINTS, figure, shorten

SIDE = 150


def numeric_inputs(findings: Findings) -> int:
    """How many inputs a table of complete numbers has; 0 for any other data."""
    meaning = findings.dataset.meaning
    return 0 if meaning.categories or meaning.scaling.incomplete else len(meaning.columns)


def surface(
    findings: Findings, title: str, height: Callable[[np.ndarray], np.ndarray], colors: str
) -> Figure:
    """`height` turns predictions into numbers like the targets. Test cases are dots in the same colors."""
    dataset, rows = findings.dataset, findings.rows[:: len(findings.rows) // MAX_POINTS + 1]
    points, targets = dataset.values[rows], dataset.targets[rows]
    across, up = np.meshgrid(*np.linspace(np.nanmin(points, axis=0), np.nanmax(points, axis=0), SIDE).T)
    heights = height(findings.model.predict(np.stack([across.ravel(), up.ravel()], axis=1)))
    drawing, (axes,) = figure(6.4, 5.2)
    shades = {"cmap": colors, "vmin": targets.min(), "vmax": targets.max()}
    axes.pcolormesh(across, up, heights.reshape(SIDE, SIDE), alpha=0.45, **shades)
    dots = axes.scatter(*points.T, c=targets, s=14, edgecolors="white", linewidths=0.4, **shades)
    meaning = dataset.meaning
    axes.set(title=title, xlabel=shorten(meaning.columns[0]), ylabel=shorten(meaning.columns[1]))
    bar = drawing.colorbar(dots, label=shorten(meaning.target))
    if meaning.classes:
        bar.set_ticks(
            np.unique(targets).tolist(),
            labels=[shorten(meaning.classes[int(code)], 20) for code in np.unique(targets)],
        )
    return drawing
