"""From a dataset's cases to a calibrated Predictor. The `train` stage and sweeps both call this."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorrail.custom.files import Files
from tensorrail.custom.running import running
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card, Curves, MemberCard
from tensorrail.models.checks import chosen_costs, chosen_loss
from tensorrail.models.graph import MemberGraph
from tensorrail.models.member import FitRequest
from tensorrail.models.predictor import Predictor
from tensorrail.models.validation import Validation
from tensorrail.settings.experiment import Experiment
from tensorrail.settings.member import Member


def learn(
    dataset: Dataset,
    windows: Windows,
    experiment: Experiment,
    files: Files,
    checkpoints: Path | None = None,
    logs: Path | None = None,
    title: str | None = None,
) -> Predictor:
    """`files` are those of custom/ that the experiment uses."""
    card = Card(
        schema=dataset.schema,
        scaling=dataset.scaling,
        windowing=windows.windowing,
        members={},
        loss=chosen_loss(dataset.schema, experiment.train),
        costs=chosen_costs(dataset.schema, experiment),
        settings=experiment.model_dump(include={"window", "model", "train"}),
        libraries={library.__name__: library.__version__ for library in (tf, keras, np)},
        logs=logs.as_posix() if logs else None,
    )
    validation = Validation(card, dataset, windows, experiment.evaluate)
    request = FitRequest(
        dataset,
        validation.encoding,
        experiment.train,
        card.loss,
        windows.train,
        windows.validation,
        validation.answer_error if experiment.evaluate.metric else None,
        checkpoints=checkpoints and checkpoints.resolve(),
        logs=logs and logs.resolve(),
        title=title,
    )
    members = experiment.model.by_name()
    requests = {name: _named(request, name) if len(members) > 1 else request for name in members}
    with running(files):
        fitted = {name: _fit(member, requests[name]) for name, member in members.items()}
        weights = validation.weights({name: graph for name, (graph, _) in fitted.items()})
        graphs = {name: graph for name, (graph, _) in fitted.items() if weights[name]}
        refits = {
            name: _fit(members[name], _for_refit(requests[name], windows, fitted[name][1]))[0]
            for name in (graphs if experiment.train.refit else ())
        }
    cards = {
        name: MemberCard(kind=member.kind, weight=weights[name], curves=fitted[name][1])
        for name, member in members.items()
    }
    card = replace(card, members=cards)
    return Predictor(
        replace(card, calibration=validation.calibrate(Predictor(card, graphs).answer)), graphs, refits
    )


def _fit(member: Member, request: FitRequest) -> tuple[MemberGraph, Curves]:
    fitted = member.fit(request)
    return MemberGraph.trace(fitted.answer, request.encoding.raw_spec, fitted.weights), fitted.curves


def _named(request: FitRequest, name: str) -> FitRequest:
    return replace(
        request,
        checkpoints=request.checkpoints and request.checkpoints / name,
        logs=request.logs and request.logs / name,
        title=request.title and f"{request.title} ({name})",
    )


def _for_refit(request: FitRequest, windows: Windows, earlier: Curves) -> FitRequest:
    unvalidated = replace(request, train=windows.everything, validation=None, validation_error=None)
    return replace(_named(unvalidated, "refit"), earlier=earlier, logs=None)
