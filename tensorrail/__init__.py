"""The library."""

from typing import Any


def predict(name: str, data: Any, rev: str | None = None, steps: int | None = None, **reading: Any) -> Any:
    """As `tensorrail predict`, in the workspace above the current folder. Returns a DataFrame.

    `data` is a path or a DataFrame. `reading` overrides settings such as `encoding`.
    """
    from tensorrail.production.loading import predict

    return predict(name, data, rev, steps, **reading)
