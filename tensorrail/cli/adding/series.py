"""Work out the `source` block of a series: its keys, its known columns, and whether it is a log of events."""

from argparse import Namespace
from typing import Any

import pandas as pd

from tensorrail.cli.inspection.survey import Survey
from tensorrail.data.calendars.checks import is_log
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.series import series_numbers
from tensorrail.data.sources.table import why_useless
from tensorrail.errors import UserError
from tensorrail.phrases import listed


def series_block(
    found: Survey, target: str, features: list[str], known: list[str], arguments: Namespace
) -> dict[str, Any]:
    if not arguments.every:
        _refuse_log(found, target)
    if arguments.known is None and (known := _planned_columns(found, [target, *features])):
        print(
            f"The last rows have no {target!r}, so their {', '.join(map(repr, known))} count as known in "
            'advance. --known names others, and --known "" none.'
        )
    if unused := _unused_columns(found, [target, *features, *known]):
        print(
            f"The forecast does not use {listed(unused)}. Name with --known those that are planned, such as "
            "promotions, and with --features those of which only the past is known."
        )
    optional = {
        "group": found.keys[0] if len(found.keys) == 1 else found.keys,
        "known": known,
        "country": arguments.country,
        "every": arguments.every != "none" and arguments.every,
    }
    return {"time": found.time, "target": target} | {key: value for key, value in optional.items() if value}


def _refuse_log(found: Survey, target: str) -> None:
    frame = found.table.frame.dropna(subset=target)
    times, groups = frame[found.time].to_numpy(), series_numbers(frame, found.keys)
    if frame.empty or frame[target].dtype.kind != "f":
        return
    calendar, summed = infer_calendar(times, groups), found.table.reading.repeated_times == "sum"
    if is_log(calendar, calendar.read(times), groups, frame[target].to_numpy(), summed):
        raise UserError(
            f"the rows look like a log of events, with no row when nothing happened; sum {target!r} with "
            "--every hour, day, week or month, or take the rows as they are with --every none"
        )


def _unused_columns(found: Survey, taken: list[str]) -> list[str]:
    """Those that vary, and so could help."""
    others = found.table.frame.drop(columns=[found.time, *found.keys, *taken], errors="ignore")
    return [
        str(name) for name, past in others.items() if past.nunique() > 1 and not why_useless(str(name), past)
    ]


def _planned_columns(found: Survey, taken: list[str]) -> list[str]:
    """The columns that are filled in the rows after the last value of the target.

    One such row is more likely today's, unfinished.
    """
    frame, future = found.table.frame, found.unanswered
    if future is None or (future := future[future[found.time] > frame[found.time].max()]).empty:
        return []
    if future[found.time].nunique() < 2:
        return []
    return [name for name in _unused_columns(found, taken) if _is_planned(frame[name], future[name])]


def _is_planned(past: pd.Series, future: pd.Series) -> bool:
    return bool(future.notna().any() and future.notna().mean() >= 0.5 * past.notna().mean())
