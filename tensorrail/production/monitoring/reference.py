"""What a model is held to later: its test scores, and how its training data was spread.

`reports/NAME` and the dataset go with the next build, so a promotion keeps this beside the model.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.folders import Record
from tensorrail.errors import UserError
from tensorrail.evaluation.report_files import read_metrics, report_table
from tensorrail.models.card import CARD, FORMAT, Card
from tensorrail.orchestration.dvc_internals import content_md5
from tensorrail.production import store
from tensorrail.production.builds import Build
from tensorrail.production.in_use import latest_version
from tensorrail.production.monitoring.profiles import Profile
from tensorrail.production.monitoring.text_profiles import TextProfile
from tensorrail.tasks.scoring import held_out
from tensorrail.workspace.root import root

REFIT_TOLERANCE = 0.1  # Standard deviations by which a refit's answers may differ from the scored ones.


class Reference(Record):
    """It is empty for a model that was forced in without its data or its report."""

    metrics: dict[str, Any] = {}  # metrics.json
    tested: int = 0  # The test cases; of a series, the times that they span.
    constant: float | None = None  # The baseline's answer, in a regression.
    importance: dict[str, float] = {}
    inputs: dict[str, Profile | TextProfile] = {}
    predictions: Profile | None = None
    rows: int = 0
    span: list[str] = []  # A series' first and last time.
    source: str = ""
    source_md5: str = ""


def reference_for(name: str, version: str) -> Reference:
    if (file := root() / store.place(name, version) / store.REFERENCE).exists():
        return Reference.model_validate_json(file.read_bytes())
    return reference_of(Build(name)) if latest_version(name) == version else Reference()


def reference_of(build: Build) -> Reference:
    with suppress(UserError, FileNotFoundError):
        if build.is_scored:
            return _reference(build, card_of(build.model))
    return Reference()


def card_of(model: Path) -> Card:
    """Without TensorFlow."""
    if (found := json.loads(content := (model / CARD).read_bytes())["format"]) != FORMAT:
        raise UserError(f"the model has format {found}, of another release; rebuild it with `dvc repro`")
    return TypeAdapter(Card).validate_json(content)


def _reference(build: Build, card: Card) -> Reference:
    dataset, schema = build.dataset, card.schema
    metrics = read_metrics(build.name)
    found: dict[str, Any] = {"metrics": metrics, "rows": int(np.isfinite(dataset.targets).sum())}
    with suppress(UserError):  # The file may have moved on since.
        source = build.source.relative_to(root()).as_posix()
        found |= {"source": source, "source_md5": content_md5(build.source)}
    if schema.calendar:
        calendar, times, groups = dataset.timeline()
        origins = np.bincount(groups[build.windows.test]).max()
        span = calendar.spell(np.array([times.min(), times.max()]))
        return Reference(**found, tested=int(origins) + card.windowing.horizon - 1, span=span)
    if not schema.classes:
        rules = held_out(card, dataset, build.windows.test[:1]).rules
        found["constant"] = float(rules[metrics["baseline"]["rule"]][0])
    if (importance := report_table(build.name, "importance", ["column"])) is not None:
        found["importance"] = dict(zip(importance.column, importance.iloc[:, 1].fillna(0), strict=True))
    if not schema.image_shape:
        found |= _profiles(build.name, dataset)
    return Reference(**found, tested=len(build.windows.test))


def _profiles(experiment: str, dataset: Dataset) -> dict[str, Any]:
    schema, inputs = dataset.schema, dict[str, Profile | TextProfile]()
    timed = dataset.times is not None
    order = (
        _shuffled(len(dataset.targets)) if dataset.times is None else np.argsort(dataset.times, kind="stable")
    )
    for column, values in zip(schema.inputs, dataset.values.T, strict=True):
        if column.type == "number":
            inputs[column.name] = Profile.of(values[order])
        elif column.type == "time":
            inputs[column.name] = Profile.of_dates(values[order])
        else:
            names = np.array(dataset.labels.inputs[column.name], object)[values[order].astype(int)]
            inputs[column.name] = TextProfile.of(names) if column.type == "text" else Profile.of(names)
    tested = report_table(experiment, "predictions", ["prediction"] if schema.classes else [])
    if tested is None:
        return {"inputs": inputs}
    answers = tested.prediction.to_numpy(object if schema.classes else float)
    answers = answers if timed else answers[_shuffled(len(answers))]
    tolerance = 0.0 if schema.classes else REFIT_TOLERANCE * float(answers.std())
    # The test rows may be of one season, and the answers follow the inputs through all of them.
    plain = [each for each in inputs.values() if isinstance(each, Profile) and not each.dates]
    swing = max(each.swing for each in (Profile.of(dataset.targets[order]), *plain))
    return {"inputs": inputs, "predictions": Profile.of(answers, tolerance).widened(swing)}


def _shuffled(rows: int) -> np.ndarray:
    """For a table without times. It may be sorted by any column, which would pass for a trend."""
    return np.random.default_rng(0).permutation(rows)
