"""Each column's categories and summary, from the training rows alone."""

import numpy as np

from tensorrail.data.schema import PERCENTILES, Schema, Summary
from tensorrail.data.storage.dataset import Dataset, Part

COMMON_CATEGORIES = 256
MOST_CATEGORIES = 50_000  # Of a table's column. Past the common ones, a value must be in two rows.
MAX_ROWS = 100_000


def fitted_schema(dataset: Dataset) -> Schema:
    schema, rows = dataset.schema, np.flatnonzero(dataset.parts == Part.TRAIN)
    targets = dataset.targets[rows]
    categories, summaries = {}, {}
    if schema.classes:
        shares = np.bincount(targets.astype(int), minlength=len(schema.classes)) / len(rows)
        summaries[schema.target.name] = Summary(shares=shares.tolist())
    else:
        summaries[schema.target.name] = _of_numbers(targets)
    for position, column in enumerate(schema.inputs):
        name, values = column.name, dataset.values[rows, position]
        if labels := dataset.labels.inputs.get(name):
            most = 0 if column.type == "text" else COMMON_CATEGORIES if schema.calendar else MOST_CATEGORIES
            categories[name], summaries[name] = _of_text(values.astype(int), labels, most)
        else:
            summaries[name] = _of_numbers(values)
    return schema.with_columns(categories=categories, summary=summaries)


def _of_numbers(values: np.ndarray) -> Summary:
    known = values[~np.isnan(values)]
    if not len(known):
        return Summary(missing=1.0)
    sample = np.append(known[:: len(known) // MAX_ROWS + 1], [known.min(), known.max()])
    percentiles = np.percentile(sample, PERCENTILES, method="nearest").tolist()
    return Summary(
        missing=1 - len(known) / len(values), percentiles=dict(zip(PERCENTILES, percentiles, strict=True))
    )


def _of_text(codes: np.ndarray, labels: list[str], most: int) -> tuple[list[str], Summary]:
    """The commonest values become the categories."""
    counts = np.bincount(codes, minlength=len(labels))
    wanted = max(min(COMMON_CATEGORIES, np.count_nonzero(counts)), np.count_nonzero(counts > 1))
    shares, kept = counts / len(codes), np.sort(np.argsort(-counts, kind="stable")[: min(wanted, most)])
    missing = shares[labels.index("")] if "" in labels else 0.0
    return [labels[code] for code in kept], Summary(missing=missing, shares=shares[kept].tolist())
