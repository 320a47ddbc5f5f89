"""The forecast from the end of each series in a file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tensorrail.data.calendars.calendar import as_dates
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.calendars.public_holidays import HOLIDAY_COLUMNS
from tensorrail.data.reading.clocks import one_zone
from tensorrail.data.reading.columns import Role
from tensorrail.data.reading.files import Source
from tensorrail.data.reading.series import Layout, read_series
from tensorrail.data.reading.table import Table
from tensorrail.data.schema import Column, ranges_of
from tensorrail.data.sources.keys import with_ended
from tensorrail.data.sources.known import with_future, with_known
from tensorrail.data.sources.series import from_table, split_off_future
from tensorrail.data.sources.zones import on_model_clock
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.tasks.prediction import Prediction, Query, Tensors
from tensorrail.tasks.series.closed_times import closed_ahead, open_steps, require_open
from tensorrail.tasks.series.future import future_table
from tensorrail.tasks.series.quantiles import COLUMNS
from tensorrail.tasks.tables.answers import keyed
from tensorrail.tasks.tables.categories import category_codes


class ForecastingPrediction(Prediction):
    @property
    def given(self) -> list[Column]:
        step = self.schema.feature_step
        columns = {column.name: column for column in (*(step.columns if step else ()), *self.schema.columns)}
        return [columns[name] for name in self._layout().names]

    def blank_answers(self) -> pd.DataFrame:
        card, none = self.predictor.card, np.empty(0)
        ends = [f"{end}_{level}" for level in card.calibration.intervals for end in ("lower", "upper")]
        assert self.schema.calendar is not None
        keys = dict.fromkeys(self.schema.names_of("entity"), none.astype(str))
        keys[str(self.schema.name_of("time"))] = self.schema.calendar.show(none)
        return keyed(keys, dict.fromkeys(COLUMNS if card.windowing.quantiles else ["forecast", *ends], none))

    def answers(self, query: Query) -> pd.DataFrame:
        return self.forecast(query, self.read(query), query.steps or self.predictor.card.windowing.horizon)

    def read(self, query: Query) -> Dataset:
        """The file as the model takes it, once it is checked."""
        schema, card, layout = self.schema, self.predictor.card, self._layout()
        steps = query.steps or card.windowing.horizon
        history, rows = split_off_future(self._read(query, query.data, layout), layout)
        plan = self._plan(query, replace(history, frame=rows), layout)
        dataset = from_table(history, layout, schema.feature_step, query.note, schema)
        dataset = with_known(dataset, history.frame, plan.frame, layout, schema.country)
        dataset = with_ended(with_future(dataset, plan.frame, layout, query.note, steps), query.note)
        dataset = replace(dataset, scaling=card.scaling)
        self._check_history(dataset, query.name)
        self._check_values(query, history, plan, layout)
        return dataset

    def export_inputs(self) -> dict[str, tf.TensorSpec]:
        """A point model takes any length of history where that can show when a series is closed."""
        windowing, steps = self.predictor.card.windowing, self.predictor.encoding.raw_spec.shape[1]
        shape = [None, None if open_steps(self.schema.calendar) and not windowing.quantiles else steps]
        types = {column.name: tf.string if column.categories else tf.float64 for column in self.schema.inputs}
        types |= {str(self.schema.name_of("time")): tf.float64} if windowing.calendar else {}
        return {name: tf.TensorSpec(shape, dtype) for name, dtype in types.items()}

    def export_raw(self, inputs: Tensors) -> tf.Tensor:
        target, steps = inputs[self.schema.target.name], self.predictor.encoding.raw_spec.shape[1]
        begun = tf.cumsum(tf.cast(tf.math.is_finite(target), tf.int32), axis=1) > 0
        columns = [inputs[name] for name in self.schema.input_names]
        for at, column in enumerate(self.schema.inputs):
            if column.categories:
                codes = category_codes(tf.reshape(columns[at], [-1]), column.categories)
                columns[at] = tf.where(begun, tf.reshape(codes, tf.shape(target)), np.float64(np.nan))
        times = inputs.get(str(self.schema.name_of("time")), tf.zeros_like(target))
        if (calendar := self.schema.calendar) and calendar.closed and calendar.regular:
            times = require_open(times, calendar)
        raw = tf.stack([*columns, times], -1)
        raw = tf.pad(raw, [[0, 0], [steps, 0], [0, 0]], constant_values=np.nan)[:, -steps:]
        return tf.ensure_shape(raw, self.predictor.encoding.raw_spec.shape)

    def export_answers(self, inputs: Tensors) -> Tensors:
        answer, windowing = self.predictor.answer(self.export_raw(inputs)), self.predictor.card.windowing
        if windowing.quantiles:
            return {"prediction": answer, **{name: answer[..., at] for at, name in enumerate(COLUMNS)}}
        if week := open_steps(self.schema.calendar):
            closed = closed_ahead(inputs[self.schema.target.name], week, windowing.horizon)
            answer = tf.where(closed, np.float64(0), answer)
        return {"prediction": answer, "forecast": answer}

    def _layout(self) -> Layout:
        """The columns that the model wants of a file."""
        schema, step = self.schema, self.schema.feature_step
        time, target, keys = str(schema.name_of("time")), schema.target.name, schema.names_of("entity")
        known: dict[str, Role] = {
            column.name: "text" if column.type == "category" else "number"
            for column in schema.inputs
            if column.role == "known" and not (schema.country and column.name in HOLIDAY_COLUMNS)
        }
        given = [column.name for column in step.columns] if step else schema.names_of("past")
        features = [name for name in given if name not in (time, target, *keys, *known)]
        return Layout(time, target, features, keys, known, schema.every)

    def _read(self, query: Query, data: Source, layout: Layout) -> Table:
        ranges = ranges_of(self.schema.columns)
        table = read_series(data, query.reading, hint=query.hint, ranges=ranges, **vars(layout))
        query.note(*table.notes)
        return table

    def _plan(self, query: Query, own: Table, layout: Layout) -> Table:
        """The future rows, on the model's clock: those of `--future`, or else the file's own."""
        if query.future is not None and not layout.known:
            raise UserError("--future is for a model with known columns, and this one has none; leave it out")
        ahead = replace(layout, target=None, features=())
        plan = own if query.future is None else self._read(query, query.future, ahead)
        if layout.time not in plan.units and (offsets := own.units.get(layout.time)):
            # Times without an offset go on from the history's local clock.
            plan = replace(plan, units=plan.units | {layout.time: one_zone(offsets.split()[-1]).unit})
        assert self.schema.calendar is not None
        times = on_model_clock(plan, layout.time, self.schema.calendar)
        return replace(plan, frame=plan.frame.assign(**{layout.time: times}))

    def _check_values(self, query: Query, history: Table, plan: Table, layout: Layout) -> None:
        card = self.predictor.card
        # The target, and what tracks it, count only relative to the window: any level is as good as another.
        relative = {0, *card.scaling.tracking}
        columns = [
            column.model_copy(update={"summary": None}) if position in relative else column
            for position, column in enumerate(self.schema.inputs)
        ]
        latest = history.frame.groupby(list(layout.keys)) if layout.keys else history.frame
        query.check(columns, latest.tail(card.windowing.length), history.units)
        for column in (column for column in columns if column.role == "known"):
            # A plan may be blank where the forecast doesn't reach. `require_future` checks the rest.
            query.check([column], plan.frame.filter([column.name]).dropna(), plan.units)
        for column in (column for column in columns if column.type == "category"):
            values = plan.frame[column.name].dropna().unique().astype(object)
            if len(new := values[category_codes(values, column.categories) < 0]):
                query.note(f"{column.name!r} has future values that training did not, such as {new[0]!r}.")

    def forecast(self, query: Query, dataset: Dataset, steps: int) -> pd.DataFrame:
        table = future_table(self.predictor, dataset, steps, self.predictor.card.calibration.intervals)
        if self.predictor.card.windowing.quantiles and not dataset.future_given(steps)[dataset.running].all():
            query.note("The future rows skip some steps, as the history does. Those get no forecast.")
        return table

    def _check_history(self, dataset: Dataset, name: str) -> None:
        calendar, times, groups = dataset.timeline()
        real, windowing = ~np.isnan(dataset.targets), self.predictor.card.windowing
        rows = np.bincount(groups)
        may_be_short = windowing.padded or self.schema.name_of("entity")
        needed = windowing.season + 1 if may_be_short else windowing.length
        if rows.max() < needed:
            raise UserError(f"{name} has {rows.max():,} steps of history, and the model needs {needed:,}")
        numbered = calendar.unit == "number"
        found = infer_calendar(times[real] if numbered else as_dates(times[real]), groups[real])
        ratio = found.step / calendar.step if numbered else found.seconds / calendar.seconds
        alike = 0.67 < ratio < 1.5 or (numbered and found.numbered_weeks)
        if real.sum() > 4 * len(rows) and not alike:
            raise UserError(
                f"the model's series was {calendar.description}, but {name} is {found.description}"
            )
        seen = np.arange(len(times)) >= dataset.bounds()[1] - windowing.length
        if dataset.scaling.logarithm and (dataset.targets[seen] <= 0).any():
            target = self.schema.target.name
            raise UserError(f"the model works on logarithms, but {target!r} is not positive in {name}")
