"""Training by folds, so that every row that is learned from also validates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tensorrail.data import hashing, splits
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.graph import MemberGraph
from tensorrail.models.member import FitRequest, Fitted


def fold_numbers(dataset: Dataset, rows: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold, from 0. Rows that the split keeps together share one, so there may be fewer folds.

    By time the folds are spans. Otherwise entities, or rows with their copies, are dealt out class by class.
    """
    if dataset.times is not None and dataset.groups is None:
        times = dataset.times[rows]
        return np.unique(np.searchsorted(np.sort(times), times) * count // len(rows), return_inverse=True)[1]
    _, firsts, units = np.unique(_unit_hashes(dataset, rows), return_index=True, return_inverse=True)
    strata = dataset.targets[rows[firsts]] if dataset.schema.classes else np.zeros(len(firsts))
    return (np.argsort(np.argsort(strata, kind="stable")) % count)[units]


def _unit_hashes(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    if dataset.groups is not None:
        assert dataset.hashes is not None
        return dataset.hashes[rows]
    values = dataset.values[rows]
    hashes = hashing.of_rows(dataset.schema.input_names, values, dataset.labels.inputs)
    return hashing.mixed(hashes + hashing.copy_numbers(hashes)) if splits.agree_by_chance(values) else hashes


def by_folds(request: FitRequest, count: int) -> FitRequest:
    """The same request, over its training and validation rows together."""
    assert request.validation is not None
    rows = np.sort(np.concatenate([request.train, request.validation]))
    if not (folds := fold_numbers(request.dataset, rows, count)).any():
        raise UserError("train.folds: the rows can't be divided, as nearly all have one time; leave it out")
    return replace(request, train=rows, validation=None, folds=folds)


def fit_each_fold(fit: Callable[[FitRequest], Fitted], request: FitRequest) -> Fitted:
    """For a member that knows nothing of folds. It ends with a fit on all rows, as long as the median one."""
    assert request.folds is not None
    rows, folds, encoding, answers, curves = request.train, request.folds, request.encoding, [], []
    for fold in range(folds.max() + 1):
        held = rows[folds == fold]
        part = replace(
            request.named(f"fold {fold + 1}"), train=rows[folds != fold], validation=held, folds=None
        )
        fitted = fit(replace(part, validation_error=None))
        graph = MemberGraph.trace(fitted.answer, encoding.raw_spec, fitted.weights)
        answers.append(encoding.predict(graph, request.dataset, held))
        curves.append(fitted.curves)
    middle = sorted(curves, key=lambda each: each.kept_step)[len(curves) // 2]
    return replace(
        fit(request.for_refit(rows, middle, "all folds")),
        curves=middle,
        held_out=in_row_order(answers, folds),
    )


def in_row_order(answers: list[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """Each fold's answers for its own rows, as one array."""
    return np.concatenate(answers)[np.argsort(np.argsort(folds, kind="stable"))]
