"""dvc.yaml against the code: deps that are complete, and no wider than they need be."""

import ast
import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.settings.dataset import DatasetSettings
from tensorrail.settings.experiment import Experiment

ROOT = Path(__file__).parents[1]
STAGES = {name: stage["do"] for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()}


def named_modules(file):
    """Imports at any depth, and module names in strings, which a register imports on use."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Constant) and re.fullmatch(r"stages(\.\w+)+", str(node.value)):
            yield node.value


def reached_from(stage):
    """The project's files that a stage can import, and the top-level names of all it imports."""
    files, libraries, waiting = set(), set(), [f"stages.{stage}"]
    while waiting:
        parts = waiting.pop().split(".")
        libraries.add(parts[0])
        for length in range(1, len(parts) + 1):
            path = Path(*parts[:length])
            for file in {path.with_suffix(".py"), path / "__init__.py"} - files:
                if (ROOT / file).is_file():
                    files.add(file)
                    waiting += named_modules(ROOT / file)
    return files, libraries


@pytest.mark.parametrize("stage", STAGES)
def test_deps_cover_all_the_code_that_a_stage_imports_and_no_unused_package(stage):
    files, _ = reached_from(stage)
    deps = [Path(dep) for dep in STAGES[stage]["deps"] if dep.startswith("stages/")]
    assert {file for file in files if not any(map(file.is_relative_to, deps))} == set()
    assert [dep for dep in deps if not any(file.is_relative_to(dep) for file in files)] == []


@pytest.mark.parametrize("stage", STAGES)
def test_only_train_and_evaluate_import_tensorflow_and_only_evaluate_draws(stage):
    _, libraries = reached_from(stage)
    assert ("tensorflow" in libraries) == (stage in ("train", "evaluate"))
    assert ("matplotlib" in libraries) == (stage == "evaluate")


def test_imports_run_one_way():
    imported = {
        name.split(".")[0] for file in (ROOT / "stages").rglob("*.py") for name in named_modules(file)
    }
    assert not imported & {"pipelines", "tensorrail", "prefect", "dvc"}


def test_every_section_is_a_param_of_exactly_one_stage_and_is_in_its_command():
    sections = [f"datasets.${{key}}.{name}" for name in DatasetSettings.model_fields]
    sections += [f"experiments.${{key}}.{name}" for name in Experiment.model_fields if name != "dataset"]
    dataset = "experiments.${key}.dataset"  # It decides the deps, so each of an experiment's stages has it.
    assert [name for name, stage in STAGES.items() if dataset in stage["params"]] == [
        "window",
        "train",
        "evaluate",
    ]
    own = [
        (param, stage["cmd"]) for stage in STAGES.values() for param in stage["params"] if param != dataset
    ]
    assert [param for param, _ in own] == sections
    assert all(f"${{item.{param.split('.')[-1]}}}" in command for param, command in own)
