"""The `evaluate` section: the score that leads, and how a probability becomes a decision."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from tensorrail.settings.section import Count, Positive, Section, Share, Text, suggest
from tensorrail.settings.window import MAX_STEPS

COST_KEYS = {"false_negative_cost", "false_positive_cost"}


def _known_metric(name: str) -> str:
    from tensorrail.evaluation.metrics import METRICS  # It needs NumPy, which most settings can do without.

    if name not in METRICS:
        raise ValueError(f"unknown metric {name!r}; {suggest(name, METRICS)}")
    return name


class Evaluate(Section):
    metric: Annotated[str, AfterValidator(_known_metric)] | None = Field(
        None,
        description="The [score](reference/scores.md) that leads. By default it suits the task and the loss.",
    )
    positive: Text | None = Field(None, description="Of two classes, the one to find. By default the rarer.")
    threshold: Share | None = Field(
        None, description="The probability from which to answer that class. By default validation chooses."
    )
    recall: Share | None = Field(
        None, description="Choose the threshold that finds this share of that class."
    )
    precision: Share | None = Field(
        None, description="Choose the threshold at which this share of those found are right."
    )
    false_negative_cost: Positive | None = Field(
        None, description="Choose the cheapest threshold, where missing one of that class costs this."
    )
    false_positive_cost: Positive | None = Field(
        None, description="The cost of a false alarm. Where one cost is given, the other is 1."
    )
    forecast_steps: Count | None = Field(
        None,
        le=MAX_STEPS,
        description="The length of `forecast.csv`; by default the horizon. Past it, forecasts are fed back.",
    )

    @property
    def decision_keys(self) -> set[str]:
        """Those that are set, of the keys that need two classes."""
        return set(self.model_dump(exclude_none=True, exclude={"metric", "forecast_steps"}))

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        aims = {"a cost" if key in COST_KEYS else key for key in self.decision_keys - {"positive"}}
        if len(aims) > 1:
            raise ValueError(f"{' and '.join(sorted(aims))} would each choose the threshold; give one")
        return self
