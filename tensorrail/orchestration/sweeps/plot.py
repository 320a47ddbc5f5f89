"""A panel for each swept setting, with the validation score of every trial against its value."""

import math
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from tensorrail.evaluation import style
from tensorrail.orchestration.sweeps.ranking import Ranking
from tensorrail.orchestration.sweeps.space import Choices, Range
from tensorrail.orchestration.sweeps.trials import Trial, spell

COLUMNS = 3


def plot_sweep(ranking: Ranking, path: Path) -> None:
    keys = [key for key, axis in ranking.config.space.items() if len(axis.extremes) > 1] or ["trial"]
    columns, rows = min(len(keys), COLUMNS), math.ceil(len(keys) / COLUMNS)
    drawing, panels = style.figure(max(7, 4 * columns), 4 * rows, rows, columns)
    scores = [score for trial in ranking.scored for score in trial.scores]
    for panel, key in zip(panels, keys, strict=False):
        _draw(panel, ranking, key)
        if 0 < 20 * min(scores) < max(scores):  # Or one poor trial would flatten the rest.
            style.log_scale(panel, "y")
    for panel in panels[len(keys) :]:
        panel.remove()
    panels[0].set(
        title=f"{ranking.config.name}: {len(ranking.trials)} trials", ylabel=f"validation {ranking.metric}"
    )
    panels[0].legend()
    drawing.savefig(path)


def _draw(panel: Axes, ranking: Ranking, key: str) -> None:
    place = _lay_out(panel, ranking, key)

    def mark(trials: list[Trial], label: str, **look: Any) -> None:
        panel.scatter([place[t.number] for t in trials], [t.score for t in trials], label=label, **look)

    if len(ranking.config.seeds) > 1:
        spans = [(place[t.number], min(t.scores), max(t.scores)) for t in ranking.scored]
        panel.vlines(*zip(*spans, strict=True), color=style.MODEL, alpha=0.3, label="range of the seeds")
    mark(ranking.scored, "trial", color=style.MODEL, alpha=0.7)
    mark(ranking.winners, "best", color=style.BASELINE, marker="*", s=180)
    if failed := [place[trial.number] for trial in ranking.trials if trial.error]:
        top_edge: dict[str, Any] = {"transform": panel.get_xaxis_transform(), "clip_on": False}
        panel.plot(failed, [1] * len(failed), "x", color=style.ACTUAL, label="failed", **top_edge)


def _lay_out(panel: Axes, ranking: Ranking, key: str) -> dict[int, float]:
    """Set up the horizontal axis, and return each trial's place on it."""
    axis = ranking.config.space.get(key, Choices([]))
    trials = sorted(ranking.trials, key=lambda trial: trial.number)
    values = {trial.number: trial.point.get(key, trial.number) for trial in trials}
    panel.set_xlabel(key)
    if isinstance(axis, Range):
        if axis.logarithmic:
            style.log_scale(panel, "x")
            panel.set_xlim(axis.low / 1.2, axis.high * 1.2)
        return {number: value[0] if isinstance(value, list) else value for number, value in values.items()}
    numeric = all(isinstance(value, int | float) for value in values.values())
    labels = list(dict.fromkeys(map(spell, sorted(values.values()) if numeric else values.values())))
    panel.set_xticks(range(len(labels)), labels, rotation=45 if len("".join(labels)) > 28 else 0)
    panel.set_xlim(-0.5, len(labels) - 0.5)
    return {number: labels.index(spell(value)) for number, value in values.items()}
