"""Choose the decision threshold on the validation cases."""

import numpy as np

from tensorrail.data.schema import Schema
from tensorrail.errors import UserError
from tensorrail.evaluation.decisions import Costs, Decision, class_shares, positive_class
from tensorrail.evaluation.metrics import Truth, has_rare_class
from tensorrail.evaluation.ranking import Counts, count_by_threshold
from tensorrail.settings.evaluate import Evaluate


def choose_decision(
    schema: Schema, truth: Truth, probabilities: np.ndarray, metric: str, settings: Evaluate
) -> Decision:
    positive = positive_class(schema, settings.positive)
    counts = count_by_threshold(truth.actual == positive, probabilities[:, positive])
    share = class_shares(schema)[positive]
    # The standard errors assume independent rows. An entity's are not, so there the usual threshold stays.
    errors = np.inf if schema.name_of("entity") else 3
    if settings.threshold:
        threshold = settings.threshold
    elif settings.recall:
        threshold = counts.thresholds[np.argmax(counts.recall >= settings.recall)]
    elif settings.precision:
        threshold = _for_precision(counts, settings.precision)
    elif truth.costs:
        threshold = _cheapest(counts, truth.costs, errors)
    elif metric == "balanced_accuracy":
        threshold = _cheapest(counts, Costs(too_low=1 - share, too_high=share), errors)
    elif metric in ("f1", "precision", "recall") or (metric != "accuracy" and has_rare_class(schema)):
        threshold = _for_f1(counts)
    else:
        threshold = _cheapest(counts, Costs(too_low=1, too_high=1), errors)
    return Decision(positive=positive, threshold=threshold)


def _for_f1(counts: Counts) -> float:
    scores = 2 * counts.hits / np.maximum(2 * counts.hits + counts.misses + counts.false_alarms, 1)
    return counts.thresholds[np.argmax(scores)] if counts.hits[-1] else 0.5


def _for_precision(counts: Counts, wanted: float) -> float:
    """The lowest threshold that reaches it, which finds the most."""
    reached = np.flatnonzero(counts.precision >= wanted)
    if not len(reached):
        raise UserError(
            f"evaluate.precision: no threshold reaches {wanted:g} on the validation cases, where the best "
            f"is {counts.precision.max():.3g}; ask for less"
        )
    return counts.thresholds[reached[-1]]


def _cheapest(counts: Counts, costs: Costs, errors: float) -> float:
    """The one that suits true probabilities, unless another saves more than that many standard errors.

    The best of many thresholds always saves a little by luck, which new cases would not repeat.
    """
    usual = costs.too_high / (costs.too_low + costs.too_high)
    at = counts.at(usual)
    hits, alarms = counts.hits - counts.hits[at], counts.false_alarms - counts.false_alarms[at]
    savings = costs.too_low * hits - costs.too_high * alarms
    error = np.sqrt(costs.too_low**2 * np.abs(hits) + costs.too_high**2 * np.abs(alarms))
    best = int(np.argmax(savings))
    return counts.thresholds[best] if savings[best] / max(error[best], 1e-9) > errors else usual
