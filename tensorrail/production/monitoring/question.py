"""What a model predicts, and by which metric and naive rule it is judged."""

from tensorrail.evaluation.decisions import class_shares
from tensorrail.models.card import Card
from tensorrail.production.monitoring.record import Question
from tensorrail.production.monitoring.reference import Reference
from tensorrail.settings.evaluate import Evaluate
from tensorrail.tasks.scoring import leading_metric


def question_of(card: Card, reference: Reference) -> Question:
    schema, decision, metrics = card.schema, card.calibration.decision, reference.metrics
    rule = "last value" if schema.calendar else "majority class" if schema.classes else "median"
    return Question(
        target=schema.target.name,
        unit=schema.target.unit,
        keys=schema.names_of("entity" if schema.calendar else "key"),
        time=schema.name_of("time") if schema.calendar else None,
        horizon=card.windowing.horizon if schema.calendar else 1,
        metric=metrics["comparison"]["metric"] if metrics else leading_metric(card, Evaluate()),
        rule=metrics["baseline"]["rule"] if metrics else rule,
        shares=dict(zip(schema.classes, class_shares(schema), strict=True)) if schema.classes else {},
        positive=schema.classes[decision.positive] if decision else None,
        costs=card.costs,
    )


def constant_of(card: Card, reference: Reference) -> float | str:
    """The baseline's one answer for every row of a table, or every image."""
    if card.schema.classes:
        shares, minority = class_shares(card.schema), question_of(card, reference).rule == "minority class"
        return card.schema.classes[1 - shares.argmax() if minority else shares.argmax()]
    if reference.constant is not None:
        return reference.constant
    summary = card.schema.target.summary
    return summary.percentiles[50] if summary else float("nan")
