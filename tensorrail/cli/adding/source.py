"""Work out a dataset's `source` block from the data and the options given."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from tensorrail.cli.inspection.options import reading_from
from tensorrail.cli.inspection.survey import Survey, survey
from tensorrail.data.calendars.inference import infer_calendar
from tensorrail.data.reading.table import find_column, header
from tensorrail.data.sources.images import find_images, open_image
from tensorrail.data.sources.targets import infer_task
from tensorrail.errors import UserError

TARGET_NAMES = ("target", "label", "class", "y")
MAX_SIDE, IMAGES_SAMPLED = 64, 200


def choose_source(path: Path, arguments: Namespace) -> dict[str, Any]:
    if not path.is_dir():
        return _file(path, arguments)
    if any(path.glob("train-images*idx3-ubyte*")):
        return {"kind": "mnist", "path": str(path)}
    files = find_images(path, note=lambda _: None)
    images = [open_image(file) for file in files[:: len(files) // IMAGES_SAMPLED + 1]]
    side = sorted(max(image.size) for image in images)[len(images) // 2]
    color = any(len({band.tobytes() for band in image.convert("RGB").split()}) > 1 for image in images)
    return {"kind": "images", "path": str(path), "size": min(max(side, 8), MAX_SIDE), "color": color}


def _file(path: Path, arguments: Namespace) -> dict[str, Any]:
    reading = reading_from(arguments)
    found = survey(path, reading, arguments.time, arguments.target, arguments.group)
    frame, series = found.table.frame, _is_series(found, arguments)
    target = found.target or _choose_target(found, series)
    if series:
        block = {"kind": "series", "path": str(path), "time": found.time, "target": target}
        block |= {"group": found.group} if found.group else {}
    else:
        block = {"kind": "table", "path": str(path), "target": target}
        block["task"] = arguments.task or infer_task(frame[target])
        if time := arguments.time or _ordered_by(frame):
            print(f"The rows are in the order of {time!r}, so the latest are held out for test.")
            block["time"] = time
    if arguments.features:
        names = header(path, reading)
        wanted = [arguments.features] if arguments.features in names else arguments.features.split(",")
        block["features"] = [find_column(name, names) for name in wanted]  # type: ignore[assignment]
    return block | reading.model_dump(exclude_unset=True)


def _is_series(found: Survey, arguments: Namespace) -> bool:
    asked = arguments.task == "forecasting" or (not arguments.task and (arguments.time or arguments.group))
    if (asked or arguments.horizon) and not found.time:
        raise UserError(
            f"name the time column with --time; the columns are {_listed(found.table.frame.columns)}"
        )
    if asked or arguments.horizon or arguments.task or not found.time:
        return bool(asked or (arguments.horizon and not arguments.task))
    frame = found.table.frame
    if found.target and frame[found.target].nunique() == 2:
        return False
    # Customers with the moments they signed up are not a series, though no two moments are the same.
    times = frame[found.time].to_numpy()
    calendar = infer_calendar(times, pd.factorize(frame[found.group])[0] if found.group else None)
    return frame.shape[1] <= 3 or (calendar.regular and (calendar.gaps(times) > 0).mean() < 0.5)


def _ordered_by(frame: pd.DataFrame) -> str | None:
    """The dates that order the file. Neighbours in time are alike, so a random split would leak."""
    for name, column in frame.sort_index().select_dtypes("datetime").items():
        dates = column.dropna()
        if dates.nunique() > 20 and (dates.is_monotonic_increasing or dates.is_monotonic_decreasing):
            return str(name)
    return None


def _choose_target(found: Survey, series: bool) -> str:
    frame = found.table.frame
    kinds = "f" if series else "fOT"
    names = [
        name
        for name in frame.columns
        if frame[name].dtype.kind in kinds and name not in (found.time, found.group)
    ]
    plain = names if series else [name for name in names if name.casefold() in TARGET_NAMES]
    if len(plain) != 1:
        raise UserError(
            f"name the column to predict with --target; the candidates are {_listed(names) or 'none'}"
        )
    return plain[0]


def _listed(names: Any) -> str:
    return ", ".join(map(repr, names[:40])) + f" and {len(names) - 40:,} more" * (len(names) > 40)
