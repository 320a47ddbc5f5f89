"""A dataclass of arrays and records as a folder of `.npy` and `.json` files, the same bytes each time."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from tensorrail.data.storage.checksums import seal, verify


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        ser_json_inf_nan="constants",
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())


class Folder:
    def save(self: Any, folder: Path) -> None:
        folder.mkdir(parents=True)
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Record):
                value.write(folder / f"{field.name}.json")
            elif value is not None:
                np.save(folder / f"{field.name}.npy", np.ascontiguousarray(value), allow_pickle=False)
        seal(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        verify(folder)
        arrays = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        return cls(**arrays, **cls.read_records(folder))

    @classmethod
    def read_records(cls: Any, folder: Path) -> dict[str, Record]:
        kinds: dict[str, Any] = {field.name: field.type for field in fields(cls)}
        return {path.stem: kinds[path.stem].read(path) for path in folder.glob("*.json")}
