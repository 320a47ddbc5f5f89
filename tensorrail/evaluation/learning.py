"""The learning curves."""

import numpy as np
from matplotlib.figure import Figure

from tensorrail.evaluation.style import ACTUAL, BASELINE, MODEL, figure, log_scale
from tensorrail.models.card import Card


def learning_curves(card: Card) -> dict[str, Figure]:
    """One plot, with a panel for each member that has a curve."""
    members = {name: member for name, member in card.members.items() if len(member.curves.steps) > 1}
    if not members:
        return {}
    drawing, panels = figure(7, 1.4 + 2.8 * len(members), rows=len(members))
    loss = card.loss if card.loss.endswith(".py") else f"{card.loss.replace('_', ' ')} loss"
    for axes, (name, member) in zip(panels, members.items(), strict=True):
        curves, trained_on = member.curves, "quantile loss" if member.kind == "global" else loss
        if curves.train_loss:
            axes.plot(curves.steps, curves.train_loss, color=MODEL, label="training")
        axes.plot(curves.steps, curves.validation_loss, color=BASELINE, label="validation")
        if curves.kept_step != curves.steps[-1]:
            axes.axvline(curves.kept_step, color=ACTUAL, linestyle=":", label="kept")
        losses = np.array(curves.train_loss + curves.validation_loss)
        if np.nanmax(losses) > 30 * np.nanmin(losses) > 0:
            log_scale(axes, "y")
        which = f" of {name}, with weight {member.weight:.2g}" if len(card.members) > 1 else ""
        axes.set(
            title=f"Learning curves{which}",
            xlabel=curves.unit,
            ylabel=curves.metric or f"{trained_on}, as trained",
        )
        axes.legend(loc="upper right")
    return {"learning": drawing}
