"""From a dataset's cases to a calibrated Predictor. The `train` stage and sweeps both call this."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorrail.custom.files import Files
from tensorrail.custom.running import running
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windowing, Windows
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card, Curves, MemberCard
from tensorrail.models.checks import chosen_costs, chosen_loss
from tensorrail.models.forecasters.closures import fit_to_open_steps
from tensorrail.models.forecasters.points import fit_with_spread
from tensorrail.models.forecasters.validation import QuantileValidation
from tensorrail.models.graph import MemberGraph
from tensorrail.models.member import FitRequest
from tensorrail.models.predictor import Predictor
from tensorrail.models.pretrained.graph import PretrainedGraph, WeightsFile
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
    members = experiment.model.by_name()
    card = Card(
        schema=dataset.schema,
        scaling=dataset.scaling,
        windowing=_windowing(dataset, windows.windowing, members),
        members={},
        loss=chosen_loss(dataset.schema, experiment.train),
        costs=chosen_costs(dataset.schema, experiment),
        settings=experiment.model_dump(include={"window", "model", "train"}),
        libraries={library.__name__: library.__version__ for library in (tf, keras, np)},
        logs=logs.as_posix() if logs else None,
    )
    choices = QuantileValidation if card.windowing.quantiles else Validation
    validation = choices(card, dataset, windows, experiment.evaluate)
    request = FitRequest(
        dataset,
        validation.encoding,
        experiment.train,
        card.loss,
        windows.train,
        windows.validation,
        validation.answer_error if experiment.evaluate.metric and not card.windowing.quantiles else None,
        checkpoints=checkpoints and checkpoints.resolve(),
        logs=logs and logs.resolve(),
        title=title,
    )
    requests = {name: _named(request, name) if len(members) > 1 else request for name in members}
    with running(files):
        fitted = {name: _fit(member, requests[name]) for name, member in members.items()}
        cards = {name: member for name, (_, member) in fitted.items()}
        scored = validation.blend(replace(card, members=cards), {name: fitted[name][0] for name in fitted})
        refits = {
            name: _fit(members[name], _for_refit(requests[name], windows, cards[name].curves))[0]
            for name in scored.members
            if experiment.train.refit and members[name].learns
        }
    return Predictor(scored.card, scored.members, refits)


def _windowing(dataset: Dataset, windowing: Windowing, members: dict[str, Member]) -> Windowing:
    """With what the members ask of it."""
    limits = [member.affordable_origins(dataset, windowing) for member in members.values()]
    origins = windowing.origins or min(filter(None, limits), default=None)
    quantiles = any(member.gives_quantiles for member in members.values())
    return windowing.model_copy(update={"origins": origins, "quantiles": quantiles})


def _fit(member: Member, request: FitRequest) -> tuple[MemberGraph, MemberCard]:
    encoding = request.encoding
    if member.gives_quantiles:
        fitted = fit_to_open_steps(member, request)
    else:
        fitted = fit_with_spread(member.fit, request) if encoding.windowing.quantiles else member.fit(request)
    graph = MemberGraph.trace(
        lambda raw, weights: encoding.orderly(fitted.answer(raw, weights), raw),
        encoding.raw_spec,
        fitted.weights,
    )
    if isinstance(fitted.weights, WeightsFile):
        card = MemberCard(kind=member.kind, curves=fitted.curves, pretrained=fitted.weights.published)
        return PretrainedGraph(graph.definition, fitted.weights), card
    return graph, MemberCard(kind=member.kind, curves=fitted.curves)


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
