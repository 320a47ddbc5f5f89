"""The true values of issued predictions. Each round keeps those that came, as they may leave the source."""

import hashlib
from dataclasses import dataclass
from typing import Self

import pandas as pd

from tensorrail.orchestration.dvc_internals import locked_pipeline
from tensorrail.production.monitoring import record, truth
from tensorrail.production.monitoring.record import Actuals, Issue, Question
from tensorrail.production.monitoring.snapshot import accepted, source_of
from tensorrail.settings.dataset import SeriesSource, TableSource
from tensorrail.workspace.root import root


@dataclass(frozen=True)
class TrueValues:
    """Both frames have `actual`, and the question's `case_columns`. `kept` also has `since`, a time."""

    question: Question  # With the unit that the source has now.
    current: pd.DataFrame
    kept: pd.DataFrame

    @classmethod
    def of(cls, name: str, question: Question) -> Self | None:
        """None where the source is no longer of that question."""
        source = source_of(name)
        if not isinstance(source, SeriesSource | TableSource) or not question.case_columns:
            return None
        if isinstance(source, SeriesSource) != bool(question.time):
            return None
        if source.target.strip().casefold() != question.target.strip().casefold():
            return None
        with accepted(source) as file:
            current, unit = truth.values(source, file, question)
        question = question.model_copy(update={"unit": unit})
        kept = _kept(name, question, current)
        if isinstance(source, SeriesSource) and (source.every or source.repeated_times != "error"):
            # A rolling log may have lost some events of its first time, which is no revision.
            first = current[current.time == current.time.min()]
            current = current.drop(first.index[_among(first, kept, question.case_columns)])
        return cls(question, current, kept)

    @property
    def latest(self) -> pd.DataFrame:
        """One row for each case. A value in the source revises the one that was kept."""
        both = pd.concat([self.kept.drop(columns="since"), self.current])
        return both.drop_duplicates(self.question.case_columns, keep="last")

    def predicted_cases(self, name: str, issue: Issue) -> pd.DataFrame | None:
        """An issue's answers that can be scored, with the columns for scoring under plain names."""
        own, answers = issue.question, record.read_answers(name, issue)
        if "@case" not in answers or not own.has_unit_of(self.question):
            return None
        if own.time:
            answers = answers[answers["@step"] <= own.horizon]
        else:  # The model may have learned a label that had come, and gone again, before the issue.
            labelled = self.kept.case[self.kept.since < issue.time]
            answers = answers[answers["@case"].notna() & ~answers["@case"].isin(labelled)]
        answers = answers.drop(columns=[*own.keys, own.time], errors="ignore")
        return answers.rename(columns=lambda column: column.removeprefix("@"))


def keep_arrived(name: str) -> None:
    """Add to the record the true values of its predictions that are new or revised."""
    issues = record.comparable(record.read_issues(name))
    if not issues or not (values := TrueValues.of(name, issues[-1].question)):
        return
    columns, current = values.question.case_columns, values.current
    parts = [part[columns] for each in issues if (part := values.predicted_cases(name, each)) is not None]
    if not parts:
        return
    current = current[_among(current, pd.concat(parts), columns)]
    arrived = current[~_among(current, values.kept, [*columns, "actual"])]
    if len(arrived):
        content = pd.util.hash_pandas_object(arrived, index=False).to_numpy().tobytes()
        line = Actuals(
            id=hashlib.sha256(content).hexdigest()[:16], rows=len(arrived), question=values.question
        )
        with locked_pipeline(root()) as pipeline:
            record.add(pipeline, name, line, arrived)


def _kept(name: str, question: Question, like: pd.DataFrame) -> pd.DataFrame:
    """The latest value of each case, and the time at which it first had one."""
    parts = [
        record.read_answers(name, line).assign(since=pd.Timestamp(line.time))
        for line in Actuals.read(record.place(name) / Actuals.JOURNAL)
        if line.question.subject == question.subject and line.question.has_unit_of(question)
    ]
    if not parts:
        return like[:0].assign(since=pd.Timestamp(0, tz="UTC"))
    cases = pd.concat(parts).groupby(question.case_columns, as_index=False)
    return cases.agg(actual=("actual", "last"), since=("since", "first"))


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> "pd.Series[bool]":
    found = pd.MultiIndex.from_frame(rows[columns]).isin(pd.MultiIndex.from_frame(others[columns]))
    return pd.Series(found, rows.index)
