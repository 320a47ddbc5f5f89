"""dvc.yaml against the code: deps that are complete, and no wider than they need be."""

import ast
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
        assert stage["params"][-1] == {lock.LOCK: [f"stages.{name}"]}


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


def test_every_section_is_a_param_of_exactly_one_stage_and_is_in_its_command():
    sections = [f"datasets.${{key}}.{name}" for name in DatasetSettings.model_fields if "refresh" not in name]
    sections += [f"experiments.${{key}}.{name}" for name in Experiment.model_fields if name != "dataset"]
    dataset = "experiments.${key}.dataset"  # It decides the deps, so each of an experiment's stages has it.
    assert [name for name, stage in STAGES.items() if dataset in stage["params"]] == [
        "window",
        "train",
        "evaluate",
    ]
    own = [
        (param, stage["cmd"])
        for stage in STAGES.values()
        for param in stage["params"][:-1]
        if param != dataset
    ]
    assert [param for param, _ in own] == sections
    assert all(f"${{item.{param.split('.')[-1]}}}" in command for param, command in own)
