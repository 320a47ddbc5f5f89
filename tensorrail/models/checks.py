"""Refuse a model, a loss or a metric that cannot work on the data, before TensorFlow is imported."""

from tensorrail.custom.files import is_custom_path
from tensorrail.data.schema import Schema
from tensorrail.errors import UserError
from tensorrail.evaluation.decisions import Costs, positive_class
from tensorrail.evaluation.metrics import METRICS, metrics_for
from tensorrail.settings.experiment import Experiment
from tensorrail.settings.train import Train
from tensorrail.tasks.cases import CaseListing


def check_suits(schema: Schema, experiment: Experiment) -> None:
    chosen_loss(schema, experiment.train)
    if experiment.train.folds and schema.calendar:
        raise UserError("train.folds is for a table or images; a series is validated at many origins")
    settings = experiment.evaluate
    for key in sorted(settings.decision_keys):
        if len(schema.classes) != 2:
            raise UserError(f"evaluate.{key} is for a target of two classes")
        positive_class(schema, settings.positive)
    if settings.metric not in (None, *(suited := metrics_for(schema, chosen_costs(schema, experiment)))):
        raise UserError(
            f"evaluate.metric: {settings.metric} does not suit this; use one of {', '.join(suited)}"
        )
    if settings.metric and METRICS[settings.metric].signed:
        raise UserError(f"evaluate.metric: {settings.metric} can't lead, as errors cancel in it; use wape")
    for member in experiment.model.by_name().values():
        member.check(CaseListing.of(schema.task)().sides(schema, experiment.window))


def chosen_loss(schema: Schema, settings: Train) -> str:
    losses = CaseListing.of(schema.task)().losses(schema)
    if settings.loss not in (None, *losses) and not is_custom_path(str(settings.loss)):
        task = schema.task.replace("_", " ")
        raise UserError(f"train.loss: {settings.loss} does not suit this {task}; use {' or '.join(losses)}")
    return settings.loss or losses[0]


def chosen_costs(schema: Schema, experiment: Experiment) -> Costs | None:
    train, evaluate = experiment.train, experiment.evaluate
    if train.loss == "asymmetric":
        return Costs(too_low=train.too_low_cost, too_high=train.too_high_cost)
    if evaluate.false_negative_cost or evaluate.false_positive_cost:
        return Costs(too_low=evaluate.false_negative_cost or 1, too_high=evaluate.false_positive_cost or 1)
    return None
