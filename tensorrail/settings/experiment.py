"""A block under `experiments`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from tensorrail.errors import UserError
from tensorrail.settings.dataset import DatasetSettings
from tensorrail.settings.model import Model, Recurrent
from tensorrail.settings.params import parse_block, parse_dataset, read_params
from tensorrail.settings.section import Count, Section, suggest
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


def parse_experiment(params: dict[str, Any], name: str) -> Experiment:
    experiment = parse_block(Experiment, params, "experiments", name)
    if experiment.dataset not in params["datasets"]:
        hint = suggest(experiment.dataset, params["datasets"])
        raise UserError(f"experiments.{name}.dataset: no dataset is named {experiment.dataset!r}; {hint}")
    return experiment


@dataclass(frozen=True)
class Params:
    datasets: dict[str, DatasetSettings]
    experiments: dict[str, Experiment]


def load_params(path: Path) -> Params:
    """Every block, checked."""
    params = read_params(path)
    return Params(
        datasets={name: parse_dataset(params, name) for name in params["datasets"]},
        experiments={name: parse_experiment(params, name) for name in params["experiments"]},
    )
