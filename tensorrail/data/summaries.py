"""Each column's categories and summary, from the training rows alone."""

import numpy as np

from tensorrail.data.schema import PERCENTILES, Schema, Summary
from tensorrail.data.storage.dataset import Dataset, Part

MAX_CATEGORIES = 256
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
    for position, name in enumerate(schema.input_names):
        values = dataset.values[rows, position]
        if labels := dataset.labels.inputs.get(name):
            categories[name], summaries[name] = _of_text(values.astype(int), labels)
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


def _of_text(codes: np.ndarray, labels: list[str]) -> tuple[list[str], Summary]:
    """The commonest values become the categories."""
    shares = np.bincount(codes, minlength=len(labels)) / len(codes)
    kept = np.sort(np.argsort(-shares, kind="stable")[: min(MAX_CATEGORIES, np.count_nonzero(shares))])
    missing = shares[labels.index("")] if "" in labels else 0.0
    return [labels[code] for code in kept], Summary(missing=missing, shares=shares[kept].tolist())
