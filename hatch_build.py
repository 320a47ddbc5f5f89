"""Put the workspace template into the wheel and the sdist, so that git holds no second copy of it."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TemplateHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staging = Path(tempfile.mkdtemp())
        if version == "editable":
            return  # The checkout is the template.
        sys.path.insert(0, self.root)
        from tensorrail.workspace.template import template_files, write_files

        files = template_files(Path(self.root))
        write_files(self._staging, files)
        # An sdist is laid out like the checkout, and has some of these files already.
        folder = "tensorrail/template/" if self.target_name == "wheel" else ""
        included = build_data["force_include"]
        names = [name for name in files if folder + name not in included.values()]
        included.update({str(self._staging / name): folder + name for name in names})

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._staging)
