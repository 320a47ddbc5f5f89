"""The records of format 1, as today's. Its arrays need no change."""

import json
from pathlib import Path
from typing import Any

from tensorrail.data.schema import Column, Schema
from tensorrail.data.storage.dataset import Labels, Scaling
from tensorrail.data.storage.windows import Windowing

Json = dict[str, Any]


def read(path: Path) -> Json:
    return json.loads(path.read_bytes())


def dataset_records(meaning: Json) -> dict[str, Any]:
    # A normalized dataset gave a rare value the code −1, which now finds the last label.
    inputs = {name: [*labels, "\0"] for name, labels in meaning["categories"].items()}
    return {
        "schema": _schema(meaning),
        "labels": Labels(inputs=inputs, groups=meaning["series"] or [""]),
        "scaling": Scaling(**meaning["scaling"]),
    }


def windowing(plan: Json) -> Windowing:
    window = plan["window"]
    return Windowing(**window, every_step=window["targets"] == "every_step", masked=plan["masked"])


def _schema(meaning: Json) -> Schema:
    categories = meaning["categories"] | {meaning["target"]: meaning["classes"]}
    roles = {meaning["target"]: "target"}
    roles |= {
        name: "past" if meaning["calendar"] else "known" for name in meaning["columns"] if name not in roles
    }
    columns: list[Any] = [
        {"name": name, "role": role, "type": "number"}
        | ({"type": "category", "categories": categories[name]} if categories.get(name) else {})
        for name, role in roles.items()
    ]
    if not meaning["columns"]:
        columns.append(Column(name="image", role="known", type="image"))
        return Schema(task="image_classification", columns=columns, image_shape=meaning["shape"])
    if meaning["time"]:
        columns.append(Column(name=meaning["time"], role="time", type="time"))
    if meaning["group"]:
        columns.append(Column(name=meaning["group"], role="entity", type="category"))
    return Schema(
        task=meaning["task"], columns=columns, calendar=meaning["calendar"], reading=meaning["reading"]
    )
