"""The forecast from the end of each series in a file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.series import read_series
from tensorrail.data.sources.series import from_table
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.tasks.prediction import Prediction, Query, Tensors
from tensorrail.tasks.series.future import future_table


class Forecasting(Prediction):
    def answers(self, query: Query) -> pd.DataFrame:
        schema, card = self.schema, self.predictor.card
        step, time, group = schema.feature_step, str(schema.name_of("time")), schema.name_of("entity")
        given = [column.name for column in step.columns] if step else schema.input_names
        features = [name for name in given if name not in (time, group, schema.target.name)]
        table = read_series(query.data, query.reading, time, schema.target.name, features, group, query.hint)
        query.note(*table.notes)
        dataset = replace(from_table(table, time, group, step, query.note, schema), scaling=card.scaling)
        self._check_history(dataset, query.name)
        # The target, and what tracks it, count only relative to the window: any level is as good as another.
        relative = {0, *card.scaling.tracking}
        columns = [
            column.model_copy(update={"summary": None}) if position in relative else column
            for position, column in enumerate(schema.inputs)
        ]
        latest = table.frame.groupby(group) if group else table.frame
        query.check(columns, latest.tail(card.windowing.length), table.units)
        steps = query.steps or card.windowing.horizon
        return future_table(self.predictor, dataset, steps, card.calibration.intervals)

    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        windowing = self.predictor.card.windowing
        names = self.schema.input_names + [str(self.schema.name_of("time"))] * windowing.calendar
        return dict.fromkeys(names, tf.TensorSpec([None, windowing.length], tf.float64))

    def export_raw(self, inputs: Tensors) -> tf.Tensor:
        columns = [inputs[name] for name in self.schema.input_names]
        return tf.stack(
            [*columns, inputs.get(str(self.schema.name_of("time")), tf.zeros_like(columns[0]))], axis=-1
        )

    def _check_history(self, dataset: Dataset, name: str) -> None:
        calendar, times, groups = dataset.timeline()
        real, windowing = ~np.isnan(dataset.targets), self.predictor.card.windowing
        rows = np.bincount(groups)
        needed = windowing.season + 1 if self.schema.name_of("entity") else windowing.length
        if rows.max() < needed:
            raise UserError(f"{name} has {rows.max():,} steps of history, and the model needs {needed:,}")
        found = infer_calendar(calendar.show(times[real]), groups[real])
        alike = found.unit == calendar.unit and 0.67 < found.step / calendar.step < 1.5
        if real.sum() > 4 * len(rows) and not alike:
            raise UserError(
                f"the model's series was {calendar.description}, but {name} is {found.description}"
            )
        seen = np.arange(len(times)) >= dataset.bounds()[1] - windowing.length
        if dataset.scaling.logarithm and (dataset.targets[seen] <= 0).any():
            target = self.schema.target.name
            raise UserError(f"the model works on logarithms, but {target!r} is not positive in {name}")
