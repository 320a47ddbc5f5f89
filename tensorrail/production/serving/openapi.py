"""Describe each model's requests and answers, from its columns."""

from typing import Any

import numpy as np

from tensorrail.data.schema import Column
from tensorrail.production.serving.catalog import Served
from tensorrail.settings.reading import Reading
from tensorrail.settings.window import MAX_STEPS
from tensorrail.tasks.prediction import Prediction

Json = dict[str, Any]
TEXT: Json = {"type": "string"}
FILE: Json = {"type": "string", "format": "binary"}
REFUSALS = {
    "401": "The token is missing or wrong.",
    "403": "The request names another host, or comes from another site's page.",
    "413": "The body, or its answer, is over the limit.",
    "422": "The data is refused. Where one cell is the cause, `row` and `column` name it.",
    "503": "The server is busy, or the model can't be loaded.",
}


def operation(served: Served) -> Json:
    """Of `POST /models/NAME/predict`."""
    task, schema = served.task, served.task.schema
    rows = _list(_row(task))
    request, form = {"rows": rows}, {"file": _list(FILE) if schema.image_shape else FILE}
    if schema.calendar and schema.names_of("known"):
        request["future"] = _list(_object({}) | {"description": "Known columns to come."})
        form["future"] = FILE
    refusal = _object({"detail": TEXT, "row": {"type": "integer"}, "column": TEXT}, "detail")
    answer = _object(
        {"model": TEXT, "version": TEXT, "predictions": _list(_answer(task)), "notes": _list(TEXT)}
    )
    answer["required"] = list(answer["properties"])
    return {
        "operationId": f"predict_{served.name}",
        "summary": f"{'Forecast' if schema.calendar else 'Predict'} {schema.target.name}",
        "description": f"Version {served.version}.",
        "parameters": [
            {"name": name, "in": "query", "schema": each} for name, each in _options(task).items()
        ],
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": _object(request, "rows")},
                "image/*" if schema.image_shape else "text/csv": {"schema": FILE},
                "multipart/form-data": {"schema": _object(form, "file")},
            },
        },
        "responses": {"200": _response("The predictions.", answer)}
        | {status: _response(meaning, refusal) for status, meaning in REFUSALS.items()},
    }


def _row(task: Prediction) -> Json:
    schema = task.schema
    needed = ("entity", "time") if schema.calendar else () if schema.feature_step else ("known",)
    cells = {column.name: _cell(column, task) for column in task.given}
    return _object(cells, *(column.name for column in task.given if column.role in needed))


def _cell(column: Column, task: Prediction) -> Json:
    """A category is no `enum`, as an unseen one gets an answer too."""
    summary, calendar = column.summary, task.schema.calendar
    if column.type == "image":
        return TEXT | {"contentEncoding": "base64", "description": "An image file."}
    if column.type == "time":
        counted = column.role == "time" and calendar and calendar.unit == "number"
        return (
            {"type": "number"} if counted else {"type": ["string", "null"], "description": "A date or time."}
        )
    if column.type == "number":
        cell: Json = {"type": ["number", "string", "null"] if column.unit else ["number", "null"]}
        if summary and (at := summary.percentiles):
            span = f"{at[0]:g} to {at[100]:g} {column.unit or ''}".strip()
            cell |= {"description": f"In training, {span}.", "examples": [at[50]]}
        return cell
    cell = {"type": ["string", "null"]}
    if column.type == "category" and summary and summary.shares:
        commonest = (column.categories[at] for at in np.argsort(-np.array(summary.shares), kind="stable"))
        cell["examples"] = list(filter(None, commonest))
    return cell | ({"description": "It comes back with the prediction."} if column.role == "key" else {})


def _answer(task: Prediction) -> Json:
    types = {"f": "number", "i": "integer"}
    cells: Json = {
        str(name): {"type": types.get(dtype.kind, "string")}
        for name, dtype in task.blank_answers().dtypes.items()
    }
    if task.schema.classes:
        cells["prediction"]["enum"] = task.schema.classes
    return _object(cells)


def _options(task: Prediction) -> dict[str, Json]:
    if task.schema.image_shape:
        return {}
    options = {"force": {"type": "boolean", "description": "Answer even for data unlike the training data."}}
    steps = {"type": "integer", "minimum": 1, "maximum": MAX_STEPS, "description": "How far to forecast."}
    reading = {
        name: each for name, each in Reading.model_json_schema()["properties"].items() if name != "sheet"
    }
    return options | ({"steps": steps} if task.schema.calendar else {}) | reading


def _object(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
