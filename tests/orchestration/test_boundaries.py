"""DVC's and Prefect's internals each have one place, so that a new release of either is mended there."""

import ast
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ("tensorrail", "stages", "pipelines", "benchmarks", ".ci")
DOCUMENTED = (
    "artifacts",
    "cache_policies",
    "client",
    "context",
    "exceptions",
    "futures",
    "settings",
    "states",
)


def imports():
    """Each module that is imported, with the file that does so."""
    for file in (file for folder in SOURCES for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((alias.name.split("."), file) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split("."), file


def test_one_package_imports_dvc():
    libraries = ("dvc", "dvc_data", "dvc_objects", "scmrepo")
    assert {file.parent.name for module, file in imports() if module[0] in libraries} == {"dvc_internals"}


def test_one_module_imports_what_prefect_does_not_document():
    parts = [(module[1], file) for module, file in imports() if module[0] == "prefect" and module[1:]]
    assert {file.name for part, file in parts if part not in DOCUMENTED} == {"prefect_internals.py"}
