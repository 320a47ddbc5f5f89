"""Rows from a generator's file."""

import runpy
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tensorrail.data.sources.columns import series_dataset, table_dataset
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import GeneratorSource


def load(source: GeneratorSource, path: Path, note: Callable[[str], None]) -> Dataset:
    generate = runpy.run_path(str(path)).get("generate") if path.suffix == ".py" else None
    if generate is None:
        raise UserError(
            f"source.path: {path} is not a Python file that defines generate(rows, noise, random)"
        )
    made = generate(source.rows, source.noise, np.random.default_rng(source.seed))
    columns = {name: np.asarray(column) for name, column in made.items()}
    if len(columns) < 2 or any(column.shape != (source.rows,) for column in columns.values()):
        raise UserError(f"{path} must return two or more columns of {source.rows} values each")
    target, answers = columns.popitem()
    if source.task != "forecasting":
        return table_dataset(columns, answers, source.task, target)
    time = next(iter(columns))
    times = columns.pop(time)
    return series_dataset({target: answers, **columns}, times, time=time)
