"""What sweeps of one experiment have done so far, so that none of it is done again."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from tensorrail.files import write_whole


class Journal:
    """Values by key, each in a file of its own that appears whole. Both are anything JSON can hold."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        """Entries made under another fingerprint came from other data or code, and are removed."""
        self._folder = folder / fingerprint
        for other in set(folder.glob("*")) - {self._folder}:
            shutil.rmtree(other, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)

    def read(self, key: Any) -> Any:
        try:
            return json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):  # A power cut can leave an empty file.
            return None

    def write(self, key: Any, value: Any) -> None:
        write_whole(self._path(key), json.dumps(value))

    def _path(self, key: Any) -> Path:
        return self._folder / f"{hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()}.json"
