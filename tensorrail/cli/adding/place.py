"""What `add` was pointed at: a file, a folder, a URL or a query, and whether rounds will come back to it."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from tensorrail.cli.adding.tracking import RAW, suffix
from tensorrail.errors import UserError
from tensorrail.orchestration.origins import fetch, local_path
from tensorrail.settings.origin import Origin
from tensorrail.settings.urls import CONNECTION_ADVICE, DATABASE_URL, VARIABLE_NAME, redacted, without_secrets
from tensorrail.workspace.root import root


@dataclass(frozen=True)
class Place:
    """`origin` may hold a URL's secret. `kept` is for params.yaml, and has `variables` in its place."""

    origin: Origin
    kept: dict[str, Any] | None
    variables: list[str]
    given: str

    @classmethod
    def of(cls, arguments: Namespace) -> Self:
        given, connection = arguments.path, arguments.connection
        if not given.strip():
            raise UserError("PATH is empty; name a file, a folder, a URL or a query")
        if DATABASE_URL.match(given):
            raise UserError(
                "put the database's URL in an environment variable, and write: "
                'tensorrail add NAME "SELECT …" --connection VARIABLE'
            )
        if connection is not None:
            if not VARIABLE_NAME.fullmatch(connection):
                raise UserError(f"--connection {CONNECTION_ADVICE}")
            origin = Origin(query=_query(given), connection=connection)
            return cls(origin, origin.model_dump(exclude_defaults=True), [], given)
        if given.startswith(("http://", "https://")):
            url, variables = without_secrets(given, arguments.name + "_predict" * arguments.predict)
            return cls(Origin(url=given), {"url": url}, variables, given)
        # Not resolved, as the other job may point a link at each new export.
        if not (path := Path(given).expanduser().absolute()).exists():
            raise UserError(f"{redacted(given)} does not exist")
        origin = Origin(path=str(path.relative_to(root()) if path.is_relative_to(root()) else path))
        stays = path.resolve().is_relative_to(root() / RAW) and not arguments.append
        return cls(origin, {"path": origin.path} if arguments.follow and not stays else None, [], given)

    @contextmanager
    def fetched(self) -> Iterator[Path]:
        """A local path."""
        if self.origin.path:
            local_path(self.origin)
            yield Path(self.given).expanduser()
            return
        url = self.origin.url
        ending = (suffix(Path(unquote(urlsplit(url).path))) or ".csv") if url else ".parquet"
        with tempfile.TemporaryDirectory() as folder:
            if not fetch(self.origin, path := Path(folder, ("download" if url else "result") + ending)):
                raise UserError(f"{self.origin} gave no rows")
            yield path

    def say_what_rounds_need(self) -> None:
        where = "where `tensorrail update` or `tensorrail ui` runs"
        if self.variables:
            print(f"The URL's secret stays out of params.yaml. Set {' and '.join(self.variables)} {where}.")
        elif self.origin.connection:
            print(f"Each round runs the query again. Set {self.origin.connection} {where}.")
        elif self.kept and self.origin.path:
            print(f"Each round of `tensorrail update` reads {self.origin} again.")


def _query(given: str) -> str:
    try:
        is_file = given.lower().endswith(".sql") and Path(given).expanduser().is_file()
        query = (Path(given).expanduser().read_text(encoding="utf-8-sig") if is_file else given).strip()
    except UnicodeError:
        raise UserError(f"{given} is not UTF-8 text") from None
    if len(query.split()) < 2:
        raise UserError(f"with --connection, PATH is a query or a .sql file that holds one; found {given!r}")
    return query
