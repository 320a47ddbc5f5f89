"""From a dataset's cases to a calibrated Predictor. The `train` stage and sweeps both call this."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorrail.custom.files import Files
from tensorrail.custom.running import running
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windowing, Windows
from tensorrail.models.backend import keras, tf
from tensorrail.models.card import Card, MemberCard
from tensorrail.models.checks import chosen_costs, chosen_loss
from tensorrail.models.folds import by_folds, fit_each_fold
from tensorrail.models.forecasters.closures import fit_to_open_steps
from tensorrail.models.forecasters.points import fit_with_spread
from tensorrail.models.forecasters.validation import QuantileValidation
from tensorrail.models.graph import MemberGraph
from tensorrail.models.member import FitRequest
from tensorrail.models.predictor import Predictor
from tensorrail.models.pretrained.graph import PretrainedGraph, WeightsFile
from tensorrail.models.row_validation import RowValidation
from tensorrail.models.validation import Validation
from tensorrail.settings.experiment import Experiment
from tensorrail.settings.member import Member
from tensorrail.tasks.encoding import encoding_for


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
    request = FitRequest(
        dataset,
        encoding_for(card.schema, card.scaling, card.windowing),
        experiment.train,
        card.loss,
        windows.train,
        windows.validation,
        checkpoints=checkpoints and checkpoints.resolve(),
        logs=logs and logs.resolve(),
        title=title,
    )
    request = by_folds(request, experiment.train.folds) if experiment.train.folds else request
    choices = QuantileValidation if card.windowing.quantiles else Validation
    validation = (choices if card.schema.calendar else RowValidation)(card, request, experiment.evaluate)
    if experiment.evaluate.metric and not card.windowing.quantiles:
        request = replace(request, validation_error=validation.answer_error)
    requests = {name: request.named(name) if len(members) > 1 else request for name in members}
    graphs: dict[str, MemberGraph] = {}
    cards: dict[str, MemberCard] = {}
    with running(files):
        for name, member in members.items():
            judged = replace(requests[name], judge=validation.judge(dict(graphs)))
            graphs[name], cards[name], held_out = _fit(member, judged)
            if request.folds is not None and held_out is not None:
                validation.answered[name] = held_out
        scored = validation.blend(replace(card, members=cards), graphs)
        request.shared.clear()
        refits = {}
        for name in scored.members if experiment.train.refit else ():
            if members[name].learns:
                again = requests[name].for_refit(windows.everything, cards[name].curves)
                refits[name] = _fit(members[name], replace(again, shared=request.shared))[0]
    return Predictor(scored.card, scored.members, refits)


def _windowing(dataset: Dataset, windowing: Windowing, members: dict[str, Member]) -> Windowing:
    """With what the members ask of it."""
    limits = [member.affordable_origins(dataset, windowing) for member in members.values()]
    origins = windowing.origins or min(filter(None, limits), default=None)
    quantiles = any(member.gives_quantiles for member in members.values())
    return windowing.model_copy(update={"origins": origins, "quantiles": quantiles})


def _fit(member: Member, request: FitRequest) -> tuple[MemberGraph, MemberCard, np.ndarray | None]:
    """With `Fitted.held_out`."""
    encoding = request.encoding
    if member.gives_quantiles:
        fitted = fit_to_open_steps(member, request)
    elif request.folds is not None and not member.takes_folds:
        fitted = fit_each_fold(member.fit, request)
    else:
        fitted = fit_with_spread(member.fit, request) if encoding.windowing.quantiles else member.fit(request)
    graph = MemberGraph.trace(
        lambda raw, weights: encoding.orderly(fitted.answer(raw, weights), raw),
        encoding.raw_spec,
        fitted.weights,
    )
    if isinstance(fitted.weights, WeightsFile):
        card = MemberCard(kind=member.kind, curves=fitted.curves, pretrained=fitted.weights.published)
        return PretrainedGraph(graph.definition, fitted.weights), card, fitted.held_out
    return graph, MemberCard(kind=member.kind, curves=fitted.curves), fitted.held_out
