"""How a name stands: its model, and the assessments that head its report."""

from dataclasses import dataclass
from typing import Literal, Self

from tensorrail.errors import UserError
from tensorrail.models.card import Card
from tensorrail.phrases import counted, listed
from tensorrail.production.contenders import answering
from tensorrail.production.history import History, read_history
from tensorrail.production.monitoring.drift import Drift, drift
from tensorrail.production.monitoring.live import Live, live_score, why_unscored
from tensorrail.production.monitoring.question import question_of
from tensorrail.production.monitoring.record import Issue, Question, current_issue
from tensorrail.production.monitoring.reference import Reference, card_of, reference_for
from tensorrail.production.monitoring.wording import metric_name, rule_name, score_text
from tensorrail.production.standing import excess

VERDICTS: dict[str, tuple[Literal["good", "warning", "unknown"], str]] = {
    "beats the baseline": ("good", "Better than a simple rule"),
    "no better than the baseline": ("warning", "No better than a simple rule"),
    "worse than the baseline": ("warning", "Worse than a simple rule"),
    "too few cases to tell": ("unknown", "Too few cases to tell"),
}


@dataclass(frozen=True)
class Assessment:
    topic: str
    state: Literal["good", "warning", "unknown"]
    headline: str
    detail: str


@dataclass(frozen=True)
class Status:
    """`version` is the model in use, or the latest build where none was promoted."""

    name: str
    version: str
    card: Card
    reference: Reference
    history: History
    issue: Issue | None
    live: Live | None
    unscored: str  # Why there is no live score.
    drift: Drift

    @classmethod
    def of(cls, name: str) -> Self:
        model, history = answering(name), read_history(name)
        version, card = model.version, card_of(model.model)
        issue, reference = current_issue(name), reference_for(name, version)
        try:
            unscored = "" if (live := live_score(name)) else why_unscored(name)
        except UserError as error:  # The rest of the report still holds.
            live, unscored = None, f"The record could not be scored: {error}."
        return cls(name, version, card, reference, history, issue, live, unscored, drift(name))

    @property
    def question(self) -> Question:
        return question_of(self.card, self.reference)

    @property
    def calendar(self) -> str:
        return self.card.schema.calendar.description if self.card.schema.calendar else ""

    @property
    def assessments(self) -> list[Assessment]:
        if self.card.schema.image_shape:  # Images issue nothing, so no live score or drift will ever come.
            return [self._in_testing()]
        return [self._in_testing(), self._in_use(), self._new_data()]

    def whose(self, version: str) -> str:
        """For a caption."""
        if version == self.history.in_use:
            return f"model {version}, which is in use"
        return f"model {version}, which is not in use" if self.history.in_use else f"build {version}"

    def _in_testing(self) -> Assessment:
        topic, metrics = "In testing", self.reference.metrics
        if not metrics:
            return Assessment(topic, "unknown", "Not known", "No test scores were kept for this model.")
        metric, rule = self.question.metric, self.question.rule
        detail = self._beside(metric, metrics["test"][metric], metrics["baseline"][metric], rule)
        return Assessment(topic, *VERDICTS[metrics["comparison"]["verdict"]], detail)

    def _in_use(self) -> Assessment:
        if not self.live:
            return Assessment("In use", "unknown", "No results yet", self.unscored)
        figures = self.live.figures
        metric, cases = figures["metric"], counted(figures["cases"], "prediction")
        detail = self._beside(metric, figures["live"][metric], figures["baseline"][metric], figures["rule"])
        detail = f"After {cases}. {detail}"
        if worse := " and ".join(figures["worse_than"]):
            worse = worse.replace("the backtest", "in testing").replace("the baseline", "a simple rule")
            return Assessment("In use", "warning", f"Worse than {worse}", detail)
        if figures["verdict"].startswith("beats"):
            return Assessment("In use", "good", "Better than a simple rule", detail)
        return Assessment("In use", "unknown", "No clear decline, and no clear lead yet", detail)

    def _new_data(self) -> Assessment:
        if moved := self.drift.moved:
            return Assessment("New data", "warning", "Has changed", f"What moved: {listed(moved, 3)}.")
        if earlier := self.drift.earlier:
            when, moved = list(earlier)[-1], list(list(earlier.values())[-1])
            return Assessment(
                "New data",
                "unknown",
                "Changed lately",
                f"Nothing has moved since {listed(moved, 3)} did, by {when}.",
            )
        if self.drift.tested:
            return Assessment("New data", "good", "Looks as before", self.drift.summary)
        return Assessment("New data", "unknown", "Not checked", self.drift.summary)

    def _beside(self, metric: str, score: float | None, baseline: float | None, rule: str) -> str:
        naive = f"{score_text(metric, baseline)} for {rule_name(rule, self.calendar)}"
        text = f"{metric_name(metric)}: {score_text(metric, score)}, against {naive}."
        if (
            score is None
            or baseline is None
            or not 0.01 <= abs(more := excess(metric, score, baseline)) < 100
        ):
            return text
        return f"{text} That is {abs(more):.0%} {'more' if more > 0 else 'less'} error."
