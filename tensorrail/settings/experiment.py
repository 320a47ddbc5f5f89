"""A block under `experiments`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from tensorrail.custom.files import is_custom_path
from tensorrail.settings.dataset import DatasetSettings
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.model import ModelSettings
from tensorrail.settings.networks import PythonModel, Recurrent
from tensorrail.settings.params import dataset_of, parse_block, parse_dataset, read_params
from tensorrail.settings.section import Section
from tensorrail.settings.train import Train
from tensorrail.settings.window import Window


class Experiment(Section):
    dataset: str
    window: Window
    model: ModelSettings
    train: Train
    evaluate: Evaluate

    @model_validator(mode="after")
    def _suits_each_member(self) -> Self:
        loss = self.train.loss
        for member in self.model.by_name().values():
            if self.window.targets == "every_step" and not isinstance(member, Recurrent | PythonModel):
                raise ValueError(f"window.targets: every_step needs an rnn, gru or lstm, found {member.kind}")
            if member.learns and member.stepwise and not (self.train.steps or self.train.epochs):
                raise ValueError("train: give either steps or epochs")
            if not member.takes_own_loss and is_custom_path(loss or ""):
                raise ValueError(
                    f"train.loss: {member.kind} can't train on your own loss; use the kind dense"
                )
            if member.gives_quantiles and loss not in (None, "absolute"):
                raise ValueError(f"train.loss: {member.kind} forecasts quantiles, so leave the loss out")
        return self


def parse_experiment(params: dict[str, Any], name: str) -> Experiment:
    experiment = parse_block(Experiment, params, "experiments", name)
    dataset_of(params, name)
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
