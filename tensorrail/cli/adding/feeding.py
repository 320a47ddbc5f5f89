"""`add --append` and `add --predict`: more rows for a dataset that is there, to learn from or to predict."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tensorrail.cli.adding import tracking
from tensorrail.cli.adding.place import Place
from tensorrail.data.appending import cells_of
from tensorrail.errors import UserError
from tensorrail.orchestration.build import sole_run
from tensorrail.orchestration.refresh import Feed, refresh
from tensorrail.settings.dataset import DatasetSettings, FileSource, TableSource
from tensorrail.settings.editing import edit_params
from tensorrail.settings.params import parse_dataset, read_params
from tensorrail.settings.reading import Reading
from tensorrail.workspace import paths
from tensorrail.workspace.root import root

CHOICES = (
    "target",
    "time",
    "group",
    "id",
    "features",
    "known",
    "text",
    "country",
    "every",
    "horizon",
    "task",
)


def append(arguments: Namespace) -> None:
    name, settings, place = arguments.name, _settings(arguments, "--append"), Place.of(arguments)
    source, whole = settings.source, settings.origin
    if not isinstance(source, FileSource):
        raise UserError(f"--append is for a table or a series, and {name} is neither; use --replace")
    if whole and not whole.append and not place.kept:
        raise UserError(
            f"each round replaces the data of {name} from {whole}, which would undo this; add the rows there"
        )
    with sole_run(lambda text: print(text, flush=True)):
        origin = place.origin.model_copy(update={"append": True})
        change = refresh(Feed(name, source, source.path, origin), arguments.force)
    if place.kept:
        edit_dataset(name, {"url": None}, refresh=place.kept | {"append": True})
    print(f"{name}: {change}. Run `tensorrail update` to rebuild." if change else f"{name}: no new rows.")
    place.say_what_rounds_need()


def predict(arguments: Namespace) -> None:
    name, source, place = arguments.name, _settings(arguments, "--predict").source, Place.of(arguments)
    if not isinstance(source, TableSource):
        raise UserError(
            f"--predict is for a table, and {name} is not one; a series forecasts from its own data"
        )
    with place.fetched() as path, tracking.workspace_held() as pipeline:
        rows = len(cells_of(path, source).lines)
        old = Path(source.predict) if source.predict and source.predict != source.path else None
        tracking.track(pipeline, path, home := tracking.home_for(path, f"{name}-predict", replacing=old))
        edit_dataset(name, {"predict": home.as_posix()}, refresh_predict=place.kept)
    print(f"{name}: `tensorrail update` will predict the {rows:,} rows of {home}.")
    if not source.id:
        print("To score them when their true values arrive, name a column of both files as `source.id`.")
    place.say_what_rounds_need()


def edit_dataset(name: str, source: dict[str, Any], **sections: Any) -> None:
    """Set keys of its source, and whole sections. None removes one. With no change, nothing is written."""
    block = read_params(root() / paths.PARAMS)["datasets"][name]
    source = {key: value for key, value in source.items() if value != block["source"].get(key)}
    sections = {key: value for key, value in sections.items() if value != block.get(key)}
    if source or sections:
        with edit_params() as document:
            block = document["datasets"][name]
            for section, changes in ((block["source"], source), (block, sections)):
                for key, value in changes.items():
                    if value is None:
                        del section[key]
                    else:
                        section[key] = value


def _settings(arguments: Namespace, option: str) -> DatasetSettings:
    if given := [key for key in (*CHOICES, *Reading.model_fields) if getattr(arguments, key) is not None]:
        raise UserError(f"{option} keeps the settings; change {given[0]} in params.yaml")
    return parse_dataset(read_params(root() / paths.PARAMS), arguments.name)
