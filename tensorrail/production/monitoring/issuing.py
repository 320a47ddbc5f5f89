"""Predict with the model in use from the latest data, and keep what was issued."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from tensorrail.data.reading.writing import write_csv
from tensorrail.errors import UserError
from tensorrail.files import whole_file
from tensorrail.orchestration.dvc_internals import content_md5, locked_pipeline
from tensorrail.phrases import counted
from tensorrail.production.in_use import load_with_version
from tensorrail.production.monitoring import record
from tensorrail.production.monitoring.actuals import keep_arrived
from tensorrail.production.monitoring.record import Issue
from tensorrail.production.monitoring.reference import reference_for
from tensorrail.production.monitoring.snapshot import located, source_of
from tensorrail.settings.dataset import SeriesSource, TableSource
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import parse_section, read_params
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

if TYPE_CHECKING:
    from tensorrail.production.monitoring.batch import Batch


@dataclass(frozen=True)
class Issued:
    """`file` has the answers as CSV. It is None where there is nothing to predict from."""

    new: bool
    summary: str
    file: Path | None = None


def issue(name: str) -> Issued:
    """Also keeps the true values that have come. It takes DVC's lock, and so waits for a build."""
    source = source_of(name)
    if isinstance(source, SeriesSource):
        path, file = source.path, located(source.path)
    elif isinstance(source, TableSource) and source.predict:
        path, file = source.predict, located(source.predict, "source.predict")
    else:
        table = isinstance(source, TableSource)
        why = "`source.predict` names no file" if table else "rounds predict only from a table or series file"
        return Issued(False, f"Nothing was issued, as {why}.")
    with FileLock(root() / paths.SCRATCH / "issuing" / name):
        # The record may not be pulled, or its ID may have left the source. New predictions need neither.
        with suppress(UserError):
            keep_arrived(name)
        md5, earlier = content_md5(file), record.read_issues(name)
        version, batch = _batch(name, source, file)
        identity = hashlib.sha256(version.encode() + batch.fingerprint()).hexdigest()[:16]
        if found := next((each for each in earlier if each.id == identity), None):
            output = _publish(name, found)
            return Issued(False, f"Nothing is new since {_described(found, output)}", output)
        answers, reference = batch.answers(), batch.reference
        if content_md5(file) != md5:
            raise UserError(f"{path} changed while it was read, so nothing was issued; try again")
        found = Issue(
            id=identity,
            model=version,
            rows=len(answers),
            source=path,
            source_md5=md5,
            question=batch.question,
            backtest=reference.metrics.get("test", {}),
            tested=reference.tested,
            **batch.issue_fields(answers, earlier),
        )
        with locked_pipeline(root()) as pipeline:
            found = record.add(pipeline, name, found, answers)
        output = _publish(name, found)
    return Issued(True, f"Issued {_described(found, output)}", output)


def _batch(name: str, source: SeriesSource | TableSource, file: Path) -> tuple[str, "Batch"]:
    version, predictor = load_with_version(name)
    # TensorFlow is slow to import, and the checks so far need none.
    from tensorrail.production.monitoring.series_batch import SeriesBatch
    from tensorrail.production.monitoring.table_batch import TableBatch

    schema, reference = predictor.schema, reference_for(name, version)
    if schema.image_shape or bool(schema.calendar) != isinstance(source, SeriesSource):
        raise UserError(f"model {version} of {name} is for {schema.task}, but its source is a {source.kind}")
    if isinstance(source, SeriesSource):
        steps = parse_section(Evaluate, read_params(root() / paths.PARAMS), name, "evaluate").forecast_steps
        return version, SeriesBatch(predictor.final, reference, file, steps)
    return version, TableBatch(predictor.final, reference, file, source)


def _publish(name: str, found: Issue) -> Path:
    answers = record.read_answers(name, found)
    output = record.latest_folder(name) / ("forecast.csv" if found.question.time else "predictions.csv")
    with whole_file(output) as partial:
        write_csv(answers.drop(columns=record.FOR_SCORING, errors="ignore"), partial)
    record.mark_current(name, found)
    return output


def _described(found: Issue, output: Path) -> str:
    what = f"the forecast after {found.origin}" if found.origin else counted(found.rows, "prediction")
    return f"{what} by model {found.model} on {found.when}, in {output.relative_to(root())}."
