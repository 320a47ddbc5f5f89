"""A block under `experiments`."""

from typing import Self

from pydantic import Field, model_validator

from tensorrail.settings.model import Model, Recurrent
from tensorrail.settings.section import Count, Section
from tensorrail.settings.train import Train
from tensorrail.settings.window import Window


class Evaluate(Section):
    forecast_steps: Count | None = Field(
        None,
        le=10_000,
        description="The length of `forecast.csv`; by default the horizon. Past it, forecasts are fed back.",
    )


class Experiment(Section):
    dataset: str
    window: Window
    model: Model
    train: Train
    evaluate: Evaluate

    @model_validator(mode="after")
    def _steps_need_recurrence(self) -> Self:
        if self.window.targets == "every_step" and not isinstance(self.model, Recurrent):
            raise ValueError(f"window.targets: every_step needs an rnn, gru or lstm, found {self.model.kind}")
        return self
