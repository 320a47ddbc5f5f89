"""The learning curves."""

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.style import ACTUAL, BASELINE, MODEL, figure, log_scale
from tensorrail.models.card import Card


def learning_curves(card: Card) -> Figure:
    curves = card.curves
    drawing, (axes,) = figure()
    axes.plot(curves.steps, curves.train_loss, color=MODEL, label="training")
    axes.plot(curves.steps, curves.validation_loss, color=BASELINE, label="validation")
    if curves.kept_step != curves.steps[-1]:
        axes.axvline(curves.kept_step, color=ACTUAL, linestyle=":", label="weights kept")
    losses = np.array(curves.train_loss + curves.validation_loss)
    if np.nanmax(losses) > 30 * np.nanmin(losses) > 0:
        log_scale(axes, "y")
    axes.set(title="Learning curves", xlabel="step", ylabel=f"{card.loss.replace('_', ' ')} loss, as trained")
    axes.legend(loc="upper right")
    return drawing
