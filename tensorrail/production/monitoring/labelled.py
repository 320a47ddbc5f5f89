"""The score of the model in use on a file that has the true values."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.data import hashing
from tensorrail.data.reading.table import read_table
from tensorrail.data.schema import Schema, ranges_of
from tensorrail.data.sources.columns import input_values
from tensorrail.data.sources.images import PART_FOLDERS
from tensorrail.data.storage.dataset import Part
from tensorrail.errors import UserError
from tensorrail.models.predictor import Predictor
from tensorrail.phrases import counted, listed
from tensorrail.production.contenders import answering
from tensorrail.production.monitoring.outcomes import Outcomes, baseline_shares
from tensorrail.production.monitoring.question import constant_of, question_of
from tensorrail.production.monitoring.record import Question
from tensorrail.production.monitoring.reference import reference_for
from tensorrail.production.monitoring.truth import as_classes
from tensorrail.production.seen import Seen
from tensorrail.production.views import table_inputs
from tensorrail.tasks.prediction import Prediction, Query, new_query
from tensorrail.tasks.scoring import Scores, held_out
from tensorrail.tasks.series.future import forecast_columns, forecasts
from tensorrail.tasks.series.prediction import ForecastingPrediction


@dataclass(frozen=True)
class FileScore:
    version: str
    outcomes: Outcomes
    backtest: Scores


def score_file(name: str, file: Path, force: bool, reading: dict[str, Any]) -> FileScore:
    model = answering(name)
    predictor, seen, reference = model.predictor, model.seen, reference_for(name, model.version)
    question, query = question_of(predictor.card, reference), new_query(predictor, file, None, force, reading)
    if question.time:
        frame = _backtest(predictor, query, question, seen)
    else:
        frame = Prediction.of(predictor.schema.task)(predictor.final).answers(query)
        labels = (
            _folders(frame, question)
            if predictor.schema.image_shape
            else _targets(frame, query, question, predictor.schema)
        )
        frame = frame.assign(
            actual=labels, baseline=constant_of(predictor.card, reference), **baseline_shares(question)
        )
        if (frame := frame[frame.actual.notna()]).empty:
            raise UserError(f"{file} has no row with a value for {question.target!r}")
        if question.shares and not frame.actual.isin(question.shares).any():
            found, known = listed(sorted(set(frame.actual))), listed(list(question.shares))
            raise UserError(f"{file} has the classes {found}, and the model has {known}")
        if seen and (count := _learned_from(predictor, seen, query, frame)):
            cases = counted(count, "case")
            query.note(
                f"The model learned from rows with the inputs of {cases} of these. "
                "That may be chance, but any that are the same cases flatter its score."
                if seen.arrays["inputs_repeat"] and not predictor.schema.image_shape
                else f"The model learned from {cases} of these, which flatters its score."
            )
    return FileScore(model.version, Outcomes(frame, question), reference.metrics.get("test", {}))


def _targets(answers: pd.DataFrame, query: Query, question: Question, schema: Schema) -> pd.Series:
    target = question.target
    text, numbers = ([target], []) if question.shares else ([], [target])
    ranges = ranges_of([schema.target])
    table = read_table(query.data, query.reading, [target], text, query.hint, numbers=numbers, ranges=ranges)
    if question.unit and (unit := table.units.get(target, question.unit)) != question.unit:
        raise UserError(f"{target!r} is in {unit} in {query.name}, and was in {question.unit} in training")
    labels = table.frame[target].dropna()
    return answers.line.map(as_classes(labels, question) if question.shares else labels)


def _folders(answers: pd.DataFrame, question: Question) -> pd.Series:
    places = [file.split("/") for file in answers.file]
    if all(len(place) > 2 and place[0].lower() in PART_FOLDERS for place in places):
        places = [place[1:] for place in places]
    if loose := [place[0] for place in places if len(place) < 2]:
        raise UserError(f"{loose[0]} is in no class's folder; give a folder with one for each class")
    return as_classes(pd.Series([place[0] for place in places]), question)


def _learned_from(predictor: Predictor, seen: Seen, query: Query, frame: pd.DataFrame) -> int:
    """By their contents."""
    schema, arrays, file = predictor.schema, seen.arrays, query.data
    assert isinstance(file, Path)
    learned = arrays["fitted"] | (predictor.final is not predictor)
    if schema.image_shape:
        hashes = hashing.of_contents((file / each).read_bytes() for each in frame.file)
        return int(np.isin(hashes, arrays["identities"][learned]).sum())
    formats = query.hint.model_copy(update=query.reading.model_dump(exclude_defaults=True))
    inputs = table_inputs(schema, file, formats).reindex(frame.line)
    values, labels = input_values({name: inputs[name] for name in schema.input_names}, len(inputs))
    hashes = hashing.of_rows(schema.input_names, values, labels.inputs)
    return int(np.isin(hashes, arrays["inputs"][learned]).sum())


def _backtest(predictor: Predictor, query: Query, question: Question, seen: Seen | None) -> pd.DataFrame:
    """From each origin after the rows that were fitted on. A refit has seen more, and takes no part."""
    if seen is None:
        raise UserError("the model was promoted without its data, so the times that it saw are unknown")
    card, dataset = predictor.card, ForecastingPrediction(predictor).read(query)
    (_, times, groups), known = dataset.timeline(), ~np.isnan(dataset.targets)
    rows, starts = np.arange(len(times) - 1), dataset.bounds()[0][:-1]
    needed = card.windowing.season + 1 if card.windowing.padded or question.keys else card.windowing.length
    later = np.append(False, ~seen.among(dataset, rows) & (groups[1:] == groups[:-1]))
    origins = rows[later[1:] & known[1:] & known[:-1] & (rows - starts + 1 >= needed)]
    if not len(origins):
        raise UserError(
            f"{query.name} has nothing to score: it needs rows after those that the model was fitted on, "
            f"with {needed:,} steps of history before them"
        )
    dataset = replace(dataset, parts=np.where(later, Part.TEST, Part.TRAIN).astype(np.int8))
    cases, horizon = held_out(card, dataset, origins), question.horizon
    answers = forecasts(predictor, dataset, cases.rows, horizon)
    assert cases.truth.scale is not None
    columns = forecast_columns(predictor, dataset, cases.rows, answers, card.calibration.intervals) | {
        "actual": cases.truth.actual,
        "baseline": cases.rules.get(question.rule, cases.rules["last value"]),
        "time": times.take(cases.rows[:, None] + np.arange(1, horizon + 1), mode="clip"),
        "scale": cases.truth.scale.repeat(horizon),
    }
    return pd.DataFrame({name: np.ravel(each) for name, each in columns.items()}).dropna(subset="actual")
