"""Score two models on the same fair cases.

Each answers with its scored members. A refit on all rows has seen the test cases, and takes no part.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorrail.data.storage.dataset import Dataset
from tensorrail.evaluation.decisions import decide
from tensorrail.evaluation.difference import Difference, difference, spread_from_chance
from tensorrail.evaluation.metrics import METRICS
from tensorrail.evaluation.report import Evaluation
from tensorrail.models.card import Card
from tensorrail.models.predictor import Predictor
from tensorrail.production.contenders import Contender
from tensorrail.production.fair_cases import FairCases, NoFairCases, fair_cases
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.scoring import HeldOut, held_out, leading_metric
from tensorrail.tasks.series import shared_luck


@dataclass(frozen=True)
class HeadToHead:
    """`cases` were scored, of the `fair` ones among the `tested` test cases of the build `data`."""

    difference: Difference
    data: str
    cases: int
    fair: int
    tested: int
    steps: int | None  # Of each forecast.

    @property
    def figures(self) -> dict[str, Any]:
        found = self.difference
        scores = {"metric": found.metric, "scores": [found.first, found.second], "difference": found.size}
        return scores | {"interval": found.interval, "cases": self.cases, "data": self.data}


def head_to_head(first: Contender, second: Contender, hosts: Sequence[Contender]) -> HeadToHead:
    """On the test cases of one of `hosts`, by its leading metric. Raises `NoFairCases`."""
    models = first, second
    fair = fair_cases(models, hosts)
    assert fair.host.build
    card = _shared_card(fair.host.predictor.card, [model.predictor.card for model in models])
    settings = Evaluate(metric=fair.host.build.metric)
    metric, cases = leading_metric(card, settings), held_out(card, fair.dataset, fair.rows)
    if card.schema.classes:
        cases, metric, answers = _classes(models, fair, cases, metric)
    else:
        views = zip(models, fair.views, strict=True)
        answers = [_numbers(model.predictor, view, cases, metric) for model, view in views]
        for model, each in zip(models, answers, strict=True):
            if not np.isfinite(each[~np.isnan(cases.truth.actual)]).all():
                raise NoFairCases(f"{model.label} gives no number for some test cases of {fair.host.label}")
    found = difference(metric, cases, *answers)
    if not np.isfinite(found.size):
        raise NoFairCases(f"{metric} is undefined on the {len(cases.rows):,} cases that neither model saw")
    if found.spread is None and card.schema.calendar:
        against = replace(cases, rules={"other": answers[1]})
        test = Evaluation(fair.host.predictor, fair.dataset, settings, against, answers[0], metric, "other")
        if (chance := shared_luck.p_value(test)) is not None:
            found = replace(found, spread=spread_from_chance(found.size, chance))
    steps = card.windowing.horizon if card.schema.calendar else None
    return HeadToHead(found, fair.host.label, len(cases.rows), len(fair.rows), fair.tested, steps)


def _shared_card(host: Card, cards: Sequence[Card]) -> Card:
    """With the shortest horizon, and no more origins than the slowest model can afford."""
    horizon = min(card.windowing.horizon for card in (host, *cards))
    origins = min(filter(None, (card.windowing.origins for card in (host, *cards))), default=None)
    quantiles = any(card.windowing.quantiles for card in (host, *cards))
    changes = {"horizon": horizon, "origins": origins, "quantiles": quantiles}
    return replace(host, windowing=host.windowing.model_copy(update=changes))


def _numbers(predictor: Predictor, view: Dataset, cases: HeldOut, metric: str) -> np.ndarray:
    """Of a forecast, the mean or the median, as suits the metric."""
    if not predictor.schema.calendar:
        return predictor.answer_cases(view, cases.rows)
    answers = predictor.encoding.predict(predictor.answer, view, cases.rows)
    return predictor.encoding.point(answers, metric)[:, : cases.truth.actual.shape[1]]


def _classes(
    models: Sequence[Contender], fair: FairCases, cases: HeldOut, metric: str
) -> tuple[HeldOut, str, list[np.ndarray]]:
    """Classes are matched by name, and each model decides by its own threshold."""
    own = fair.dataset.schema.classes
    names = list(
        dict.fromkeys([*own, *(name for model in models for name in model.predictor.schema.classes)])
    )
    decision = cases.truth.decision if len(names) == 2 else None
    metric = "accuracy" if metric == "cost" and not decision else metric
    answers = []
    for model, view in zip(models, fair.views, strict=True):
        card, chances = model.predictor.card, model.predictor.answer_cases(view, cases.rows)
        if not METRICS[metric].of_probabilities:
            chances = 1.0 * (decide(chances, card.calibration.decision)[:, None] == range(chances.shape[1]))
        answers.append(np.zeros((len(chances), len(names))))
        answers[-1][:, [names.index(name) for name in card.schema.classes]] = chances
    even = decision and decision.model_copy(update={"threshold": 0.5})
    return replace(cases, truth=cases.truth.deciding(even)), metric, answers
