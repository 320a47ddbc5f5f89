"""An export takes numbers such as -999 as missing where `predict` does."""

import numpy as np
import pyarrow as pa

from tensorrail.data.reading.codes import codes_below
from tensorrail.data.reading.columns import NO_CODES
from tensorrail.data.reading.conventions import by_column
from tensorrail.data.reading.numbers import parse_numbers
from tensorrail.data.schema import Schema, ranges_of
from tensorrail.models.backend import tf


def without_codes(inputs: dict[str, tf.Tensor], schema: Schema) -> dict[str, tf.Tensor]:
    """With NaN for a column's own codes, and for those far below its training values."""
    if schema.every:  # The inputs are sums, and the codes are those of single events.
        return inputs
    own, cleaned = by_column(schema.reading.get("missing", []), schema.input_names), dict(inputs)
    for name, (low, high) in ranges_of([each for each in schema.inputs if each.type == "number"]).items():
        marks = own.get(name, [])
        below = [] if NO_CODES in marks else codes_below(name, low, high)
        codes = np.append(parse_numbers(pa.array(marks, pa.string()), "point")[0] if marks else [], below)
        coded = tf.reduce_any(tf.equal(inputs[name][..., None], codes), axis=-1)
        cleaned[name] = tf.where(coded, np.float64(np.nan), inputs[name])
    return cleaned
