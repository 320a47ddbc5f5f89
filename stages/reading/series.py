"""Read a table file as one or more time series."""

from collections.abc import Sequence
from pathlib import Path

from stages.reading.table import Table, read_table
from stages.settings.reading import Reading


def read_series(
    path: Path,
    reading: Reading,
    time: str,
    target: str,
    features: Sequence[str] = (),
    group: str | None = None,
    hint: Reading | None = None,
) -> Table:
    groups = [group] if group else []
    table = read_table(path, reading, [*groups, time, target, *features], groups, hint)
    return Table(table.frame.dropna(subset=[time, target]).sort_values([*groups, time]), [], reading)
