"""What tables and series share between the reader and a dataset: the feature step, units and formats."""

from dataclasses import replace

import pandas as pd

from tensorrail.custom.files import used_files
from tensorrail.data.reading.table import Table
from tensorrail.data.schema import FeatureStep
from tensorrail.data.sources.columns import describe
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.workspace.root import root

MOST_SPELLINGS = 500  # More are names or free text, which the reader does not mend.


def feature_step(path: str, given: pd.DataFrame, units: dict[str, str]) -> FeatureStep:
    if not (files := used_files(root(), path)):
        raise UserError(f"source.transform: {path} does not exist")
    columns = [
        describe(str(name), cells, "known").model_copy(update={"unit": units.get(str(name))})
        for name, cells in given.items()
    ]
    texts = (each.name for each in columns if each.type == "category")
    values = {name: sorted(given[name].dropna().astype("str").unique()) for name in texts}
    spellings = {name: own for name, own in values.items() if 0 < len(own) <= MOST_SPELLINGS}
    return FeatureStep(path=path, files=files, columns=columns, spellings=spellings)


def as_read(dataset: Dataset, table: Table, step: FeatureStep | None) -> Dataset:
    """The dataset with its file's units and formats, so that a model can read another file the same way."""
    changes = {"reading": table.reading.model_dump(exclude_defaults=True), "feature_step": step}
    return replace(dataset, schema=dataset.schema.with_columns(unit=table.units).model_copy(update=changes))
