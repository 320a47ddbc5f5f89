"""dvc.yaml against the code: deps that are complete, and no wider than they need be."""

import ast
import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.settings.dataset import DatasetSettings
from tensorrail.settings.experiment import Experiment
from tensorrail.workspace import lock
from tensorrail.workspace.imports import imported_names

ROOT = Path(__file__).parents[1]
PIPELINE = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
STAGES = {name: stage["do"] for name, stage in PIPELINE.items() if "foreach" in stage}


def test_each_stage_depends_on_its_script_and_its_own_fingerprint():
    assert tuple(STAGES) == lock.STAGES
    for name, stage in STAGES.items():
        assert [dep for dep in stage["deps"] if dep.startswith("stages/")] == [f"stages/{name}.py"]
        assert stage["params"] == [{lock.LOCK: [f"stages.{name}"]}]


@pytest.mark.parametrize("stage", STAGES)
def test_a_script_imports_no_other_file_of_the_workspace(stage):
    names = imported_names(ast.parse((ROOT / f"stages/{stage}.py").read_bytes()), "stages")
    assert [name for name in names if name.startswith(("stages", "pipelines", "custom"))] == []


@pytest.mark.parametrize("stage", STAGES)
def test_only_train_and_evaluate_import_tensorflow_and_only_evaluate_draws(stage):
    packages = lock.stage_reach(ROOT, stage).packages
    assert ("tensorflow" in packages) == (stage in ("train", "evaluate"))
    assert ("matplotlib" in packages) == (stage == "evaluate")


def test_train_reaches_the_training_code():
    modules = lock.stage_reach(ROOT, "train").modules
    files = (ROOT / "tensorrail/models/training").glob("[!_]*.py")
    assert {f"tensorrail.models.training.{file.stem}" for file in files} - modules.keys() == set()


@pytest.mark.parametrize("stage", STAGES)
def test_imports_run_one_way(stage):
    reach = lock.stage_reach(ROOT, stage)
    assert not reach.packages & {"pipelines", "prefect", "dvc"}
    assert not reach.modules.keys() & {"tensorrail.cli", "tensorrail.orchestration"}


def test_every_section_is_in_the_command_of_exactly_one_stage():
    sections = [name for name in DatasetSettings.model_fields if "refresh" not in name]
    sections += [name for name in Experiment.model_fields if name != "dataset"]
    found = {name: re.findall(r"\$\{item\.(\w+)\}", stage["cmd"]) for name, stage in STAGES.items()}
    assert [name for name in found if "dataset" in found[name]] == ["window", "train", "evaluate"]
    assert [section for own in found.values() for section in own if section != "dataset"] == sections
