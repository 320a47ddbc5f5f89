"""Work out a dataset's `source` block from the data and the options given."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tensorrail.cli.adding.images import images_block
from tensorrail.cli.adding.series import series_block
from tensorrail.cli.adding.table import table_block
from tensorrail.cli.inspection.options import named_columns, reading_from
from tensorrail.cli.inspection.survey import Survey, are_cases, survey
from tensorrail.data.reading.guess import time_candidates
from tensorrail.data.reading.table import header
from tensorrail.errors import UserError
from tensorrail.phrases import listed

TARGET_NAMES = ("target", "label", "class", "y")
SERIES_OPTIONS = ("known", "country", "every")

NAMES_SHOWN = 40


def choose_source(path: Path, arguments: Namespace) -> dict[str, Any]:
    return images_block(path, arguments) if path.is_dir() else _file(path, arguments)


def _file(path: Path, arguments: Namespace) -> dict[str, Any]:
    reading = reading_from(arguments)
    names = header(path, reading)
    as_table = arguments.task in ("regression", "classification") or arguments.id or arguments.text
    time, group = (None, None) if as_table else (arguments.time, arguments.group)
    found = survey(path, reading, time, arguments.target, group, arguments.every, bool(as_table))
    if arguments.horizon and not (as_table or found.time) and (times := time_candidates(found.table)):
        # The times repeat, and reading by them says where.
        found = survey(path, reading, times[0], arguments.target, group, arguments.every)
    frame, series = found.table.frame, not as_table and _is_series(found, arguments)
    target = found.target or _choose_target(found, series)
    if series:
        features, known = (named_columns(option, names) for option in (arguments.features, arguments.known))
        block = {"kind": "series", "path": str(path)} | series_block(
            found, target, features, known, arguments
        )
    elif option := next((name for name in SERIES_OPTIONS if getattr(arguments, name)), None):
        raise UserError(f"--{option} is for a series, and the other options make this a table; leave it out")
    else:
        block = {"kind": "table", "path": str(path)} | table_block(frame, target, names, arguments)
    if arguments.features:
        block["features"] = named_columns(arguments.features, names)
    return block | reading.model_dump(exclude_unset=True)


def _is_series(found: Survey, arguments: Namespace) -> bool:
    implied = arguments.time or any(getattr(arguments, name) for name in SERIES_OPTIONS)
    asked = arguments.task == "forecasting" or (not arguments.task and implied)
    if (asked or arguments.horizon) and not found.time:
        columns = listed(list(found.table.frame.columns), NAMES_SHOWN)
        raise UserError(f"name the time column with --time; the columns are {columns}")
    if asked or arguments.horizon or arguments.task or not found.time:
        return bool(asked or (arguments.horizon and not arguments.task))
    frame = found.table.frame
    if found.target and frame[found.target].nunique() == 2:
        return False
    return not are_cases(frame, found.time, found.keys, gaps_allowed=bool(arguments.group))


def _choose_target(found: Survey, series: bool) -> str:
    frame = found.table.frame
    kinds = "f" if series else "fOT"
    names = [
        name
        for name in frame.columns
        if frame[name].dtype.kind in kinds and name not in (found.time, *found.keys)
    ]
    plain = names if series else [name for name in names if name.casefold() in TARGET_NAMES]
    if len(plain) != 1:
        candidates = listed(names, NAMES_SHOWN) or "none"
        raise UserError(f"name the column to predict with --target; the candidates are {candidates}")
    return plain[0]
