"""Work out the `source` block of a table: its time, its ID, its entity, its dates and its free text."""

from argparse import Namespace
from typing import Any

import pandas as pd

from tensorrail.cli.inspection.options import named_columns
from tensorrail.data import likeness
from tensorrail.data.reading.centuries import BIRTH
from tensorrail.data.reading.table import find_column
from tensorrail.data.sources.identity import find_entity, find_key
from tensorrail.data.sources.table import is_free_text
from tensorrail.data.sources.targets import infer_task


def table_block(frame: pd.DataFrame, target: str, names: list[str], arguments: Namespace) -> dict[str, Any]:
    features, groups, text = (
        named_columns(option, names) for option in (arguments.features, arguments.group, arguments.text)
    )
    block: dict[str, Any] = {"target": target, "task": arguments.task or infer_task(frame[target])}
    if time := arguments.time or _ordered_by(frame, target):
        print(f"The rows follow one another by {time!r}, so the latest are held out for test.")
        block["time"] = time = find_column(time, names)
    free = [name for name in names if name not in (target, time, *features, *text)]
    key = find_column(arguments.id, names) if arguments.id else find_key(frame[free])
    entity = groups or [name for name in [find_entity(frame, free, target, time)] if name]
    inputs = [name for name in features or names if name not in (target, key, *entity)]
    if arguments.text is None and (text := [name for name in inputs if is_free_text(frame[name])]):
        print(f'Read {", ".join(map(repr, text))} as free text. --text names others, and --text "" none.')
    dates = [name for name in inputs if frame[name].dtype.kind == "M" and frame[name].nunique() > 1]
    block |= {name: value for name, value in {"id": key, "dates": dates, "text": text}.items() if value}
    # Written even where there is none, so that more rows never change how the rest are split.
    return block | {"group": entity if len(entity) > 1 else entity[0] if entity else False}


def _ordered_by(frame: pd.DataFrame, target: str) -> str | None:
    """The dates that order the file, or along which the target drifts. A random split would then leak."""
    for name, column in frame.sort_index().select_dtypes("datetime").items():
        dates = column.dropna()
        if (count := dates.nunique()) <= 20 or BIRTH.search(str(name)):
            continue
        in_order = abs(dates.rank().corr(dates.index.to_series().rank())) > 0.95
        # Where the latest rows all have one target, the date more likely gives it away than dates it.
        varied = frame[target][dates.nlargest(len(dates) // 7).index].nunique() > 1
        if in_order or (varied and likeness.along(column, frame[target]) > max(0.3, 3 / count**0.5)):
            return str(name)
    return None
