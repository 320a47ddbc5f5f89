"""The test cases of a build that neither of two models was fitted or tuned on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.phrases import listed
from tensorrail.production.contenders import Contender
from tensorrail.production.views import view_of


class NoFairCases(UserError):
    """Both models load, but they can't be scored on the same unseen cases."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"no fair cases exist: {cause}")


@dataclass(frozen=True)
class FairCases:
    """`rows` are among the test cases of `host`. `views` has its dataset as each model takes it."""

    host: Contender
    dataset: Dataset
    rows: np.ndarray
    tested: int  # How many test cases the host has.
    views: list[Dataset]


def fair_cases(models: Sequence[Contender], hosts: Sequence[Contender]) -> FairCases:
    """From the host that has the most. Of two with as many, the workspace's data goes before a commit's."""
    found, failures = [], []
    for host in sorted(hosts, key=lambda host: (host.label != host.name, host.label)):
        try:
            found.append(_among(host, models))
        except NoFairCases as failure:
            failures.append(failure)
    if not found:
        raise failures[0] if failures else NoFairCases("neither model has data here; run `dvc repro`")
    return max(found, key=lambda cases: len(cases.rows))


def _among(host: Contender, models: Sequence[Contender]) -> FairCases:
    assert host.build
    dataset, test = host.build.dataset, host.build.windows.test
    fair, views = np.ones(len(test), bool), []
    for model in models:
        if model is host:
            views.append(dataset)
            continue
        if other := _other_question(model.predictor.schema, dataset.schema):
            raise NoFairCases(f"{model.label} and {host.label} {other}")
        if model.seen is None:
            raise NoFairCases(f"{model.label} was promoted without its data, so the rows it saw are unknown")
        try:
            views.append(view_of(host.build, model.predictor))
        except UserError as error:
            raise NoFairCases(f"{model.label} can't answer for the data of {host.label}: {error}") from error
        fair &= ~model.seen.among(views[-1], test)
    if not fair.any():
        others = " or ".join(model.label for model in models if model is not host)
        raise NoFairCases(f"every test case of {host.label} was used to fit {others}")
    return FairCases(host, dataset, test[fair], len(test), views)


def _other_question(one: Schema, other: Schema) -> str | None:
    """Why their answers are not to the same question, if so."""
    targets = one.target, other.target
    if one.task != other.task:
        return f"have different tasks, {one.task} and {other.task}"
    if targets[0].name.casefold() != targets[1].name.casefold():
        return f"predict different columns, {targets[0].name!r} and {targets[1].name!r}"
    if targets[0].unit and targets[1].unit and targets[0].unit != targets[1].unit:
        return f"predict in different units, {targets[0].unit} and {targets[1].unit}"
    if one.classes and len(set(one.classes) & set(other.classes)) < 2:
        return f"have different classes: {listed(one.classes)}, and {listed(other.classes)}"
    if one.calendar and other.calendar:
        # The step of an uneven series is an estimate, which moves a little as rows arrive.
        if (
            one.calendar.unit != other.calendar.unit
            or not 0.8 < one.calendar.step / other.calendar.step < 1.25
        ):
            return f"have different steps, {one.calendar.description} and {other.calendar.description}"
        if one.names_of("entity") != other.names_of("entity"):
            return "forecast series with different keys"
    return None
