"""The installed launcher. Everything else lives in the workspace."""

from typing import Any


def predict(name: str, data: Any, rev: str | None = None, steps: int | None = None, **reading: Any) -> Any:
    """As `tensorrail predict`, in the workspace above the current folder. Returns a DataFrame.

    `data` is a path or a DataFrame. `reading` overrides settings such as `encoding`.
    """
    from tensorrail.launcher import find_workspace, import_from

    workspace = find_workspace()
    if workspace is None:
        raise FileNotFoundError("the current folder is not in a tensorrail workspace")
    return import_from(workspace, "pipelines.models").predict(name, data, rev, steps, **reading)
