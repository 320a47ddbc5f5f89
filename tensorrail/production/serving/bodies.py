"""From a request's body to what `predict` takes: rows, a CSV file or images, and options."""

import asyncio
import base64
import codecs
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tensorrail.data.reading.cells import CellError
from tensorrail.data.reading.rows import Row
from tensorrail.errors import UserError
from tensorrail.settings.params import explain

LISTS = ("first_year", "missing", "text_columns")
SHAPE = 'send {"rows": [{"column": value}]}'
FILE_TYPES = ("text/csv", "text/tab-separated-values", "image/", "application/octet-stream")
Upload = tuple[str, bytes]  # A file's name and content.


@dataclass
class Body:
    """It has either `json` or `files`."""

    options: dict[str, Any]
    json: bytes = b""
    files: list[Upload] = field(default_factory=list)
    future: Upload | None = None


class Options(BaseModel):
    """The others are reading settings, which `new_query` checks."""

    model_config = ConfigDict(extra="allow")
    steps: int | None = None
    force: bool = False


async def receive_body(request: Request, seconds: float) -> Body:
    """Any other type is taken as JSON, since `curl -d` calls all that it sends a form."""
    given, kind = request.query_params, request.headers.get("content-type", "").lower()
    body = Body({key: given.getlist(key) if key in LISTS else given[key] for key in given})
    if "future" in body.options:  # `new_query` would take it for a path on this machine.
        raise UserError("`future` goes in the body: as rows in JSON, or as a file in a form")
    try:
        async with asyncio.timeout(seconds):
            if kind.startswith("multipart/form-data"):
                await _receive_form(request, body)
            elif kind.startswith(FILE_TYPES):
                body.files = [("image" if kind.startswith("image/") else "the request", await request.body())]
            else:
                body.json = await request.body()
    except TimeoutError:
        raise HTTPException(408, f"the body took over {seconds:g} seconds to arrive") from None
    return body


async def _receive_form(request: Request, body: Body) -> None:
    async with request.form() as form:
        for key, part in form.multi_items():
            if not isinstance(part, UploadFile):
                raise UserError(f"the form's {key!r} is not a file; put options in the URL, as in ?steps=7")
            upload = part.filename or key, await part.read()
            if key == "future":
                body.future = upload
            else:
                body.files.append(upload)
    if not body.files:
        raise UserError("the form has no file of data")


def parse_json(content: bytes) -> tuple[list[Row], list[Row] | None, dict[str, Any]]:
    """The rows, a series' future rows if they come apart, and the options beside them."""
    try:
        document = from_json(content.removeprefix(codecs.BOM_UTF8), cache_strings="keys")
    except ValueError as error:
        raise UserError(f"the body is not JSON ({error}); {SHAPE}, or a CSV file as text/csv") from None
    if not isinstance(document, dict) or "rows" not in document:
        raise UserError(f"the body has no `rows`; {SHAPE}")
    rows, future = document.pop("rows"), document.pop("future", None)
    return _as_rows("rows", rows), None if future is None else _as_rows("future", future), document


def _as_rows(key: str, rows: object) -> list[Row]:
    if not isinstance(rows, list) or not rows:
        raise UserError(f"`{key}` should be a list of at least one row; {SHAPE}")
    for line, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise CellError(f"row {line} of `{key}` is not an object; {SHAPE}", line=line)
    return rows


def parse_options(given: dict[str, Any]) -> Options:
    if isinstance(line := given.get("header_row"), str) and line.isdecimal() and len(line) < 10:
        given = given | {"header_row": int(line)}
    try:
        return Options.model_validate(given)
    except ValidationError as failure:
        raise UserError(f"{(error := failure.errors()[0])['loc'][0]}: {explain(error)}") from None


def decode_images(rows: list[Row]) -> list[Upload]:
    uploads = []
    for line, row in enumerate(rows, 1):
        try:
            uploads.append((str(row.get("file", f"row {line}")), base64.b64decode(row["image"])))
        except (KeyError, TypeError, ValueError):
            problem = f"column 'image', line {line}: it should hold an image file in base64"
            raise CellError(problem, "image", line) from None
    return uploads
