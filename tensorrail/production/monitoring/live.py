"""How the issued predictions turned out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.evaluation.metrics import METRICS
from tensorrail.phrases import counted
from tensorrail.production.monitoring import record
from tensorrail.production.monitoring.actuals import TrueValues
from tensorrail.production.monitoring.decline import has_declined
from tensorrail.production.monitoring.outcomes import Outcomes, baseline_shares
from tensorrail.production.monitoring.record import Issue, Question
from tensorrail.production.monitoring.wording import score_text
from tensorrail.tasks.scoring import Scores

OF_ONE_CLASS = ("precision", "recall", "f1", "average_precision", "cost")
RECENT = 4  # So many issues are also judged alone, as a long good record would hide a break.
NO_NEW_ID = (
    "as each one's ID was blank or had a label already. "
    "An ID that is predicted again and again needs the period in it."
)


@dataclass(frozen=True)
class Live:
    """`figures` holds plain values:

    metric, rule: The leading metric, and the naive rule of the scored issues' baselines.
    cases, waiting: How many predictions have a true value, and how many have none yet.
    left_out: How many of a table's can't be scored, as the ID was blank or had a label when it was issued.
    live, baseline, backtest: Scores by metric. The last is the mean of the models' own, by their cases.
    verdict: Against the baseline.
    worse_than: Clauses, such as "the backtest".
    issues: For each that was scored, its `time`, `origin`, `model`, `cases`, `live` and `baseline`.
    """

    summary: str
    worse: bool
    figures: dict[str, Any]


def live_score(name: str) -> Live | None:
    """None until an issued prediction has its true value."""
    if not (issues := record.comparable(record.read_issues(name))):
        return None
    question = issues[-1].question
    frame, left_out = _matched(name, issues, question)
    if (scored := frame[frame.actual.notna()]).empty:
        return None
    whole, backtest = Outcomes(scored, question), _backtest(scored, issues)[0]
    numbers, verdict = np.unique(scored.issue), whole.verdict()
    worse = _worse_than(whole, issues)
    if not worse and len(numbers) > RECENT:
        recent = Outcomes(scored[scored.issue >= numbers[-RECENT]], question)
        worse = [f"{each} in the last {RECENT} issues" for each in _worse_than(recent, issues)]
    rules = {issues[at].question.rule for at in numbers}
    figures = {
        "metric": question.metric,
        "rule": rules.pop() if len(rules) == 1 else "each model's naive rule",
        "cases": len(scored),
        "waiting": len(frame) - len(scored),
        "left_out": left_out,
        "live": whole.scores(),
        "baseline": whole.scores(of_baseline=True),
        "backtest": backtest,
        "verdict": verdict,
        "worse_than": worse,
        "issues": [_of_issue(issues[at], Outcomes(scored[scored.issue == at], question)) for at in numbers],
    }
    return Live(_summary(figures), bool(worse), figures)


def why_unscored(name: str) -> str:
    """For a name that has no live score."""
    if not (issues := record.read_issues(name)):
        return "Nothing has been issued yet."
    question = issues[-1].question
    if not question.time:
        if "@case" not in (answers := record.read_answers(name, issues[-1])):
            return "The predictions have no ID to find their true values by: set `source.id`, in both files."
        if answers["@case"].isna().all():
            return f"The latest predictions can't be scored, {NO_NEW_ID}"
    return f"No prediction has its true value yet, of {counted(len(issues), 'issue')} in the record."


def _matched(name: str, issues: list[Issue], question: Question) -> tuple[pd.DataFrame, int]:
    """The last prediction for each case, with `issue`, its number, and `actual`; and the count left out."""
    values, parts, left_out = TrueValues.of(name, question), [], 0
    for number, issue in enumerate(issues):
        if values and (answers := values.predicted_cases(name, issue)) is not None:
            parts.append(answers.assign(issue=number, **baseline_shares(issue.question)))
            left_out += 0 if question.time else issue.rows - len(answers)
    if not values or not parts:
        return pd.DataFrame({"actual": []}), 0
    same = [*question.case_columns, "origin"] if question.time else question.case_columns
    return pd.concat(parts).drop_duplicates(same, keep="last").merge(values.latest, how="left"), left_out


def _backtest(scored: pd.DataFrame, issues: list[Issue]) -> tuple[Scores, float]:
    """The scores that the models' tests led one to expect of these cases, and the size of such a test."""
    counts = scored.issue.value_counts()
    table = pd.DataFrame([issues[at].backtest for at in counts.index], counts.index, dtype=float)
    # Of two classes that are about as common, the positive one may change from model to model.
    of_the_other = [issues[at].question.positive != issues[-1].question.positive for at in counts.index]
    table.loc[of_the_other, table.columns.intersection(list(OF_ONE_CLASS))] = np.nan
    scores: Scores = {}
    for metric, values in table.dropna(axis=1, how="all").items():
        power, known = 2 if metric in METRICS and METRICS[str(metric)].root else 1, values.dropna()
        scores[str(metric)] = float(np.average(known**power, weights=counts[known.index]) ** (1 / power))
    return scores, max(issues[at].tested for at in counts.index)


def _worse_than(outcomes: Outcomes, issues: list[Issue]) -> list[str]:
    tests = {
        "the backtest": has_declined(outcomes, *_backtest(outcomes.frame, issues)),
        "the baseline": outcomes.verdict().startswith("worse"),
    }
    return [name for name, worse in tests.items() if worse]


def _of_issue(issue: Issue, outcomes: Outcomes) -> dict[str, Any]:
    metric = outcomes.question.metric
    scores = {"live": outcomes.score(metric), "baseline": outcomes.score(metric, of_baseline=True)}
    return {
        "time": issue.when,
        "origin": issue.origin,
        "model": issue.model,
        "cases": len(outcomes.frame),
    } | scores


def _summary(figures: dict[str, Any]) -> str:
    metric, scores = figures["metric"], figures["live"]
    live, backtest, baseline = (
        score_text(metric, figures[each].get(metric)) for each in ("live", "backtest", "baseline")
    )
    text = (
        f"Live {metric} {live} on {counted(figures['cases'], 'prediction')} of "
        f"{counted(len(figures['issues']), 'issue')}, against {backtest} in the backtest and {baseline} for "
        f"{figures['rule']}"
    )
    text += f"; bias {score_text('bias', scores['bias'])}" if "bias" in scores else ""
    text += f"; {scores['coverage_80']:.0%} inside the 80% interval" if "coverage_80" in scores else ""
    if worse := figures["worse_than"]:
        text += f". That is worse than {' and '.join(worse)}, by more than chance."
    else:
        text += ". There is no sign of a decline beyond chance."
    if left_out := figures["left_out"]:
        text += f" {counted(left_out, 'prediction')} can't be scored, {NO_NEW_ID}"
    return text
