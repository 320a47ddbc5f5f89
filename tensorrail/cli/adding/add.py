"""`tensorrail add`. Nothing in the workspace changes until the data has been read and found usable."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tensorrail.cli.adding import tracking
from tensorrail.cli.adding.feeding import edit_dataset
from tensorrail.cli.adding.place import Place
from tensorrail.cli.adding.source import choose_source
from tensorrail.cli.inspection.options import reading_from
from tensorrail.data.changes import check_against_old
from tensorrail.data.reading.table import found_columns, header
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import DatasetSettings, Source, Split, TableSource
from tensorrail.settings.editing import params_text, rewrite_params, with_block
from tensorrail.settings.experiment import load_params, parse_experiment
from tensorrail.settings.params import GROUPS, check_name, parse_block, parse_source, read_params
from tensorrail.settings.section import suggest
from tensorrail.settings.window import Window
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.defaults import Defaults
from tensorrail.tasks.preparation import find_leaks, prepare, split_rows
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def add(arguments: Namespace) -> None:
    name = arguments.name
    check_name(name)
    _check_is_new(name)
    if arguments.horizon is not None and arguments.horizon < 1:
        raise UserError(f"--horizon should be at least 1, found {arguments.horizon}")
    if arguments.force:
        raise UserError("--force has no effect without --replace or --append")
    place = Place.of(arguments)
    url, refresh = _url_or_refresh(place)
    with place.fetched() as path:
        dataset, blocks = _suggest(name, path, arguments)
        with tracking.workspace_held() as pipeline:
            _check_is_new(name)  # Another `add` may have ended meanwhile.
            home = tracking.home_for(path, name)
            blocks["datasets"]["source"] |= {"path": home.as_posix()} | ({"url": url} if url else {})
            blocks["datasets"] |= {"refresh": refresh} if refresh else {}
            _with_blocks(params_text(), name, blocks)  # It may refuse, and then nothing has changed.
            tracking.track(pipeline, path, home)
            rewrite_params(lambda text: _with_blocks(text, name, blocks))
    task, target = dataset.schema.task.replace("_", " "), dataset.schema.target.name
    rows = np.count_nonzero(~np.isnan(dataset.targets))  # A series' gaps are no rows of the file.
    print(f"Added {name}: {task} of {target!r} from {rows:,} rows in {home}.")
    place.say_what_rounds_need()
    print("Its settings are in params.yaml. Run `dvc repro` to build it, then commit all with git.")


def replace(arguments: Namespace) -> None:
    """The old data stays in DVC's cache, where the commits that used it find it."""
    name, params = arguments.name, load_params(root() / paths.PARAMS)
    if name not in params.datasets:
        raise UserError(f"datasets has no block named {name!r}; {suggest(name, params.datasets)}")
    settings = params.datasets[name]
    old, windows = (
        settings.source,
        [each.window for each in params.experiments.values() if each.dataset == name],
    )
    if not arguments.pretrained:
        raise UserError("--replace keeps the settings; change the model in params.yaml")
    _check_keeps_settings(arguments, old, windows)
    place = Place.of(arguments)
    url, refresh = _url_or_refresh(place)
    if not place.kept and settings.refresh and settings.refresh.append:
        refresh = settings.refresh.model_dump(exclude_defaults=True)
    changes = reading_from(arguments).model_dump(exclude_unset=True) | ({"url": url} if url else {})
    readers = [key for key, each in params.datasets.items() if Path(each.source.path) == Path(old.path)]
    with place.fetched() as path, tracking.workspace_held() as pipeline:
        changes |= _added_columns(old, path, changes)
        dataset = load_source(parse_source(old.model_dump() | changes | {"path": str(path)}))
        if not arguments.force:
            check_against_old(old, root() / old.path, dataset, path)
        _check_has_cases(dataset, settings, windows)
        home = tracking.home_for(path, name, replacing=Path(old.path) if readers == [name] else None)
        tracking.track(pipeline, path, home)
        changes |= {"path": home.as_posix(), "url": url}
        # Without a new origin the old one goes, or a round would put its data back over the new file.
        edit_dataset(
            name, {key: to for key, to in changes.items() if to != getattr(old, key, None)}, refresh=refresh
        )
    place.say_what_rounds_need()
    print(f"{name} now reads the new data in {home}. Run `dvc repro` to rebuild.")


def _added_columns(old: Source, path: Path, changes: dict[str, Any]) -> dict[str, list[str]]:
    """Listed, they move no row of a table, so the new model is scored on the old one's test rows."""
    if not isinstance(old, TableSource) or not (home := root() / old.path).is_file():
        return {}
    try:
        before = header(home, old)
    except UserError:  # The new file may be the cure.
        return {}
    names = header(path, old.model_copy(update=changes))
    kept = set(found_columns(before, names).values())
    added = [name for name in names if name not in kept and name not in old.added_columns]
    # A column under a new name, or in another's place, moves the rows anyway.
    return {"added_columns": [*old.added_columns, *added]} if added and len(kept) == len(before) else {}


def _check_is_new(name: str) -> None:
    params = read_params(root() / paths.PARAMS)
    if any(name.casefold() == other.casefold() for group in GROUPS for other in params[group]):
        raise UserError(
            f"params.yaml has {name!r} already; choose another name, or swap its data with --replace"
        )


def _suggest(name: str, path: Path, arguments: Namespace) -> tuple[Dataset, dict[str, Any]]:
    """The data, and by group a block that suits it. The source's path is still the one given."""
    source = choose_source(path, arguments)
    dataset = load_source(parse_source(source))
    defaults = Defaults.of(dataset.schema.task)()
    split = defaults.split(dataset, arguments.horizon)
    dataset = split_rows(dataset, Split(**split))
    for column, reason in (leaks := find_leaks(dataset)).items():
        print(f"Left out {column!r}, which gives the target away: {reason}.")
    if leaks:
        source = _without(source, list(leaks))
        dataset = split_rows(load_source(parse_source(source), note=lambda _: None), Split(**split))
    dataset.require_future(arguments.horizon or 1)  # Before the defaults, which may download weights.
    normalize, sections = defaults.settings(dataset, arguments.horizon, arguments.pretrained)
    blocks = {
        "datasets": {"source": source, "split": split, "normalize": normalize},
        "experiments": {"dataset": name, **sections, "evaluate": {}},
    }
    params = {group: {name: block} for group, block in blocks.items()}
    settings = parse_block(DatasetSettings, params, "datasets", name)
    _check_has_cases(dataset, settings, [parse_experiment(params, name).window])
    return dataset, blocks


def _check_has_cases(dataset: Dataset, settings: DatasetSettings, windows: Sequence[Window]) -> None:
    prepared = prepare(dataset, settings.split, settings.normalize)
    for window in windows:
        list_cases(prepared, window)
        prepared.require_future(window.horizon)


def _check_keeps_settings(arguments: Namespace, old: Source, windows: Sequence[Window]) -> None:
    kept: dict[str, object] = old.model_dump() | {"horizon": windows[0].horizon if windows else None}
    for key in ("features", "group", "known", "text"):
        kept[key] = ",".join(names) if isinstance(names := kept.get(key), list) else names
    kept["every"] = kept.get("every") or "none"
    choices = ("target", "time", "group", "features", "known", "text", "country", "every", "horizon", "task")
    if changed := [key for key in choices if getattr(arguments, key) not in (None, kept.get(key))]:
        raise UserError(f"--replace keeps the settings; change {changed[0]} in params.yaml")


def _with_blocks(text: str, name: str, blocks: dict[str, Any]) -> str:
    for group, block in blocks.items():
        text = with_block(text, group, name, block)
    return text


def _url_or_refresh(place: Place) -> tuple[str | None, dict[str, Any] | None]:
    """What to write as `source.url`, and as `refresh`."""
    return (place.kept["url"], None) if place.kept and "url" in place.kept else (None, place.kept)


def _without(source: dict, columns: list[str]) -> dict:
    kept = {
        key: [name for name in source[key] if name not in columns]
        for key in ("features", "known", "dates", "text")
        if key in source
    }
    if source["kind"] == "table" and "features" not in source:
        return source | kept | {"exclude": columns}
    if source["kind"] == "table" and not kept["features"]:
        raise UserError("every column of --features gives the target away; name others")
    return source | kept
