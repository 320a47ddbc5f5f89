"""Answer over HTTP with the workspace's models, or with exports. Ctrl-C ends it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.errors import UserError
from tensorrail.workspace.root import find_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="NAME|DIR", help="experiments, or exports (default: every experiment)"
    )
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: 8000)")
    parser.add_argument(
        "--host", default="127.0.0.1", help="any other than 127.0.0.1 needs a token in TENSORRAIL_TOKEN"
    )
    parser.add_argument(
        "--max-body", type=float, default=16, metavar="MB", help="the largest request (default: 16)"
    )
    parser.add_argument(
        "--max-requests", type=int, default=64, metavar="N", help="how many may wait at once (default: 64)"
    )


def run(arguments: Namespace) -> None:
    from tensorrail.production.serving.guard import Limits
    from tensorrail.production.serving.listening import listen, token_for, url_of

    if not 0 < arguments.max_body <= 2000 or arguments.max_requests < 1:
        raise UserError("--max-body should be above 0 and at most 2000, and --max-requests at least 1")
    limits = Limits(token_for(arguments.host), int(arguments.max_body * 1e6), arguments.max_requests)
    names, folders = _names_or_folders(arguments.models)
    with listen(arguments.host, arguments.port) as listener:
        from tensorrail.production.serving.server import new_server, open_catalog

        server = new_server(open_catalog(names, folders), limits)
        print(f"Serving at {url_of(listener)}, where a page lets you try the models.", flush=True)
        server.run([listener])


def _names_or_folders(words: list[str]) -> tuple[list[str], list[Path]]:
    """In a workspace, a word names an experiment unless it is a path, or a folder that holds an export."""
    paths, inside = [Path(word).expanduser() for word in words], find_root() is not None
    exports = [
        not inside or "/" in word or any((*path.glob("saved_model.pb"), *path.glob("[0-9]*/saved_model.pb")))
        for word, path in zip(words, paths, strict=True)
    ]
    if not words and not inside:
        raise UserError("this folder is not in a workspace; go to one, or name an export's folder")
    if not any(exports):
        return words, []
    if not all(exports):
        raise UserError("name either experiments or exports, not both")
    if missing := [path for path in paths if not path.is_dir()]:
        raise UserError(f"{missing[0]} is not a folder; name one that `tensorrail export` wrote")
    return [], paths
