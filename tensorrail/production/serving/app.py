"""The FastAPI application.

One thread loads and runs the models, in the order of the requests. So an answer is of one version, and a
feature step, which changes the current folder, disturbs no other. The event loop stays free to refuse.
"""

import asyncio
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tensorrail.data.reading.cells import CellError
from tensorrail.errors import UserError
from tensorrail.production.serving.answering import answer
from tensorrail.production.serving.bodies import Body, receive_body
from tensorrail.production.serving.catalog import Catalog
from tensorrail.production.serving.guard import Guard, Limits
from tensorrail.production.serving.metrics import Counting, Metrics
from tensorrail.production.serving.openapi import operation
from tensorrail.workspace import installed

# FastAPI's own /docs loads its scripts from the internet.
PAGE = {"/": "index.html", "/docs": "index.html", "/page.js": "page.js", "/page.css": "page.css"}
MEDIA = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


def create_app(catalog: Catalog, limits: Limits) -> FastAPI:
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
    metrics, worker = Metrics(catalog), ThreadPoolExecutor(1, "models")
    app.add_middleware(Guard, limits=limits)
    app.add_middleware(Counting, metrics=metrics)

    async def in_turn(job: Callable[..., Response], *arguments: Any) -> Response:
        return await asyncio.get_running_loop().run_in_executor(worker, job, *arguments)

    def predictions(name: str, body: Body) -> Response:
        served = catalog.get(name)
        rows, notes = answer(served.task, body)
        metrics.rows.labels(name).inc(len(rows))
        if name in catalog.problems:
            notes.append(f"An earlier version answered, as {catalog.problems[name]}.")
        return _json({"model": name, "version": served.version, "predictions": rows, "notes": notes})

    async def predict(request: Request) -> Response:
        try:
            body = await receive_body(request, limits.upload_seconds)
            return await in_turn(predictions, request.path_params["name"], body)
        except UserError as error:
            place = {"row": error.line, "column": error.column} if isinstance(error, CellError) else {}
            return _json(
                {"detail": str(error)} | {key: at for key, at in place.items() if at is not None}, 422
            )
        except ClientDisconnect:
            return Response(status_code=400)
        except HTTPException:
            raise
        except Exception as error:  # Its message is left out of the log, as it may quote the request.
            print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)
            return _json({"detail": f"the model failed: {type(error).__name__}: {error}"}, 500)

    app.add_route("/models/{name}/predict", predict, ["POST"])

    @app.get("/models", summary="The models that answer, with their versions")
    async def models() -> Response:
        return await in_turn(lambda: _json(_listing(catalog)))

    @app.get("/health", summary="Whether the server is up")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/metrics", summary="Counts and times, for Prometheus", response_class=Response)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/openapi.json", summary="This description, in OpenAPI")
    async def openapi() -> Response:
        return await in_turn(lambda: _json(_description(app, catalog, limits)))

    for path in PAGE:
        app.add_route(path, _page)
    return app


async def _page(request: Request) -> Response:
    file = resources.files(__package__) / "page" / PAGE[request.scope["path"]]
    return Response(file.read_bytes(), headers=POLICY, media_type=MEDIA[file.name.partition(".")[2]])


def _listing(catalog: Catalog) -> dict[str, Any]:
    models = [
        {"name": served.name, "version": served.version, "task": served.task.schema.task}
        for served in catalog.all()
    ]
    return {"models": models, "problems": catalog.problems}


def _description(app: FastAPI, catalog: Catalog, limits: Limits) -> dict[str, Any]:
    whole = get_openapi(title="tensorrail", version=installed.release(), routes=app.routes)
    own = {f"/models/{quote(served.name)}/predict": {"post": operation(served)} for served in catalog.all()}
    whole["paths"] = own | whole["paths"]
    if limits.token:
        whole["paths"]["/health"]["get"]["security"] = []
        whole["security"] = [{"token": []}]
        whole["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return whole


def _json(content: object, status: int = 200) -> Response:
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")
