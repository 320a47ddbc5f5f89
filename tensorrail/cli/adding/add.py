"""`tensorrail add`. Nothing in the workspace changes until the data has been read and found usable."""

from argparse import Namespace
from pathlib import Path

from tensorrail.cli.adding import tracking
from tensorrail.cli.adding.source import choose_source
from tensorrail.cli.inspection.options import reading_from
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.files import write_whole
from tensorrail.orchestration.programs import PARAMS
from tensorrail.settings.dataset import FileSource, Split
from tensorrail.settings.editing import edit_params, with_block
from tensorrail.settings.experiment import load_params, parse_experiment
from tensorrail.settings.params import GROUPS, check_name, parse_dataset, parse_source, read_params
from tensorrail.settings.section import suggest
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.defaults import Defaults
from tensorrail.tasks.preparation import find_leaks, prepare, split_rows


def add(arguments: Namespace) -> None:
    name, params = arguments.name, read_params(PARAMS)
    check_name(name)
    if any(name.casefold() == other.casefold() for group in GROUPS for other in params[group]):
        raise UserError(
            f"params.yaml has {name!r} already; choose another name, or swap its data with --replace"
        )
    if arguments.horizon is not None and arguments.horizon < 1:
        raise UserError(f"--horizon should be at least 1, found {arguments.horizon}")
    with tracking.fetched(arguments.path) as path:
        source = choose_source(path, arguments)
        dataset = load_source(parse_source(source))
        suggestion = Defaults.of(dataset.schema.task)()
        split = suggestion.split(dataset, arguments.horizon)
        dataset = split_rows(dataset, Split(**split))
        for column, reason in (leaks := find_leaks(dataset)).items():
            print(f"Left out {column!r}, which gives the target away: {reason}.")
        if leaks:
            source = _without(source, list(leaks))
            dataset = split_rows(load_source(parse_source(source), note=lambda _: None), Split(**split))
        normalize, sections = suggestion.settings(dataset, arguments.horizon)

        home = tracking.home_for(path, name)
        source["path"] = home.as_posix()
        if tracking.is_url(arguments.path):
            source["url"] = arguments.path
            print("The URL goes into params.yaml. If it holds a key, take it out before you commit.")
        params["datasets"][name] = {"source": source, "split": split, "normalize": normalize}
        params["experiments"][name] = {"dataset": name, **sections, "evaluate": {}}
        settings, experiment = parse_dataset(params, name), parse_experiment(params, name)
        list_cases(prepare(dataset, settings.split, settings.normalize), experiment.window)
        text = PARAMS.read_text(encoding="utf-8")
        for group in GROUPS:
            text = with_block(text, group, name, params[group][name])
        tracking.track(path, home)
    write_whole(PARAMS, text)
    task, target = dataset.schema.task.replace("_", " "), dataset.schema.target.name
    print(f"Added {name}: {task} of {target!r} from {len(dataset.targets):,} rows in {home}.")
    print("Its settings are in params.yaml. Run `dvc repro` to build it, then commit all with git.")


def replace(arguments: Namespace) -> None:
    """The old data stays in DVC's cache, where the commits that used it find it."""
    name = arguments.name
    params = load_params(PARAMS)
    if name not in params.datasets:
        raise UserError(f"datasets has no block named {name!r}; {suggest(name, params.datasets)}")
    settings, experiments = params.datasets[name], params.experiments.values()
    old, windows = settings.source, [each.window for each in experiments if each.dataset == name]
    kept: dict[str, object] = old.model_dump() | {"horizon": windows[0].horizon if windows else None}
    kept["features"] = ",".join(getattr(old, "features", None) or [])
    choices = ("target", "time", "group", "features", "horizon", "task")
    if changed := [key for key in choices if getattr(arguments, key) not in (None, kept.get(key))]:
        raise UserError(f"--replace keeps the settings; change {changed[0]} in params.yaml")
    changes = reading_from(arguments).model_dump(exclude_unset=True)
    if tracking.is_url(arguments.path):
        changes["url"] = arguments.path
    with tracking.fetched(arguments.path) as path:
        dataset = load_source(parse_source(old.model_dump() | changes | {"path": str(path)}))
        dataset = prepare(dataset, settings.split, settings.normalize)
        for window in windows:
            list_cases(dataset, window)
        readers = [key for key, each in params.datasets.items() if Path(each.source.path) == Path(old.path)]
        home = tracking.home_for(path, name, replacing=Path(old.path) if readers == [name] else None)
        tracking.track(path, home)
    changes["path"] = home.as_posix()
    changes = {key: value for key, value in changes.items() if value != getattr(old, key)}
    # A schedule would otherwise put the URL's data back over the new file.
    drops_url = isinstance(old, FileSource) and old.url and not tracking.is_url(arguments.path)
    if changes or drops_url:
        with edit_params() as document:
            source = document["datasets"][name]["source"]
            source.update(changes)
            if drops_url:
                del source["url"]
    print(f"{name} now reads the new data in {home}. Run `dvc repro` to rebuild.")


def _without(source: dict, columns: list[str]) -> dict:
    if "features" not in source:
        return source | {"exclude": columns}
    features = [name for name in source["features"] if name not in columns]
    if not features and source["kind"] == "table":
        raise UserError("every column of --features gives the target away; name others")
    return source | {"features": features}
