"""Each column's categories, and the summary of its training values."""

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
            counts, in_all = (
                np.bincount(codes.astype(int), minlength=len(labels))
                for codes in (values, dataset.values[:, position])
            )
            kept = common_codes(counts)[
                : 0 if column.type == "text" else COMMON_CATEGORIES if schema.calendar else None
            ]
            # A refit learns the values that came later, such as a new shop. They follow, with the share 0.
            later = (
                np.setdiff1d(common_codes(in_all), kept) if len(kept) and not schema.calendar else kept[:0]
            )
            categories[name] = [labels[code] for code in (*np.sort(kept), *later)]
            summaries[name] = Summary(
                missing=counts[labels.index("")] / len(rows) if "" in labels else 0.0,
                shares=np.pad(counts[np.sort(kept)] / len(rows), (0, len(later))).tolist(),
            )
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


def common_codes(counts: np.ndarray) -> np.ndarray:
    """Those that are worth a category, commonest first."""
    wanted = max(min(COMMON_CATEGORIES, np.count_nonzero(counts)), np.count_nonzero(counts > 1))
    return np.argsort(-counts, kind="stable")[: min(wanted, MOST_CATEGORIES)]
