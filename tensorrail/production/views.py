"""One build's cases, with the inputs that another model takes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tensorrail.custom.features import transform
from tensorrail.data.reading.typed import typed_frame
from tensorrail.data.schema import Schema
from tensorrail.data.sources.columns import input_values
from tensorrail.data.sources.known import with_future, with_known
from tensorrail.data.sources.pixels import read_images
from tensorrail.data.sources.series import from_table, split_off_future
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.predictor import Predictor
from tensorrail.production.builds import Build
from tensorrail.settings.reading import Reading
from tensorrail.tasks.prediction import Query
from tensorrail.tasks.series.prediction import ForecastingPrediction


def view_of(build: Build, predictor: Predictor) -> Dataset:
    """The build's rows, targets and parts. Other inputs than its own are read from its source again."""
    dataset, schema = build.dataset, predictor.schema
    if _inputs(schema) == _inputs(dataset.schema):
        return dataset
    if schema.image_shape:
        return replace(dataset, schema=schema, values=_test_images(build, schema))
    reading = Reading(**{key: v for key, v in dataset.schema.reading.items() if key in Reading.model_fields})
    if build.source.suffix == ".py":
        raise UserError("its inputs are not those that the generator gives")
    if schema.calendar:
        return _SeriesReading(predictor).in_place_of(dataset, build.source, reading)
    inputs = table_inputs(schema, build.source, reading).loc[pd.Index(np.asarray(dataset.lines))]
    values, labels = input_values({name: inputs[name] for name in schema.input_names}, len(inputs))
    return replace(dataset, schema=schema, values=values, labels=labels)


def _inputs(schema: Schema) -> tuple[Any, ...]:
    columns = [(column.name, column.role, column.type) for column in schema.inputs]
    step = schema.feature_step and (schema.feature_step.path, schema.feature_step.files)
    return columns, step, schema.country, schema.image_shape, schema.pixel_range


def table_inputs(schema: Schema, source: Path, reading: Reading) -> pd.DataFrame:
    """By line of the file."""
    if not (step := schema.feature_step):
        return typed_frame(source, schema.inputs, [], reading)
    made = transform(step, [typed_frame(source, [], step.columns, reading)])
    return typed_frame(made, schema.inputs, [], Reading()).set_axis(made.index)


def _test_images(build: Build, schema: Schema) -> np.ndarray:
    """The others are left black, and take no memory."""
    names, rows = build.dataset.names, build.windows.test
    if names is None:
        raise UserError("it takes images of another shape")
    images = np.zeros((len(names), *schema.image_shape), np.uint8)
    files = [build.source / name.decode(errors="surrogateescape") for name in names[rows]]
    images[rows] = read_images(files, schema.image_shape, schema.pixel_range)
    return images


class _SeriesReading(ForecastingPrediction):
    def in_place_of(self, dataset: Dataset, source: Path, reading: Reading) -> Dataset:
        schema, layout = self.schema, self._layout()
        query = _QuietQuery(source, reading, reading, None, force=True)
        history, rows = split_off_future(self._read(query, source, layout), layout)
        plan = self._plan(query, replace(history, frame=rows), layout).frame
        read = from_table(history, layout, schema.feature_step, query.note, schema)
        read = with_known(read, history.frame, plan, layout, schema.country)
        read = with_future(read, plan, layout, query.note, self.predictor.card.windowing.horizon)
        if not all(map(np.array_equal, read.timeline()[1:], dataset.timeline()[1:])):
            raise UserError("it reads other times from the file")
        return replace(read, parts=dataset.parts, scaling=self.predictor.card.scaling)


class _QuietQuery(Query):
    def note(self, *lines: str) -> None:
        """The build has said what there is to say of this file."""
