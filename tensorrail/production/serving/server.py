"""Load the models that the user named, and run the application."""

import logging
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from tensorrail.errors import UserError
from tensorrail.production.serving.app import create_app
from tensorrail.production.serving.catalog import Catalog
from tensorrail.production.serving.guard import Limits
from tensorrail.production.serving.sources import Exports, WorkspaceModels


def open_catalog(names: Sequence[str], folders: Sequence[Path]) -> Catalog:
    """With neither, all the workspace's models, of which some may fail to load."""
    source = Exports(folders) if folders else WorkspaceModels(names)
    catalog = Catalog(source)
    for name in source.names() if names or folders else ():
        catalog.load(name)
    if not catalog.all():
        raise UserError("this workspace has no model to serve; run `dvc repro`, or `dvc pull`")
    return catalog


def new_server(catalog: Catalog, limits: Limits) -> uvicorn.Server:
    """It keeps no log of requests, whose URLs hold options such as the user's marks for missing."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes bytes of a faulty form.
    config = uvicorn.Config(
        create_app(catalog, limits),
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=75,  # Longer than clients and proxies keep an idle connection.
        timeout_graceful_shutdown=30,
    )
    return uvicorn.Server(config)
