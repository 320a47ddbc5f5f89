"""Settings in a stage's command: every change shows, and a stage runs only what its command says."""

import itertools
import shlex

import pytest
from dvc.parsing.interpolate import to_str
from dvc.repo import Repo

from tensorrail.workspace.arguments import are_spelled, unspelled

SECTION = {"kind": "a b", "rate": 3e-5, "units": [8, 8], "on": True, "off": False, "none": [], "null": None}
SECTION |= {"quote": "it's --so", "inner": {"empty": "", "names": ["x y", "-1", True, False, None]}}
VALUES = [1, 1.0, "1", [1], ["1"], [1, 2], ["1", 2], "1 2", "a", ["a"], "", [], {}, None, "None", True, False]


@pytest.mark.parametrize("parsing", [{}, {"bool": "boolean_optional"}, {"list": "append"}])
def test_a_command_agrees_with_its_own_settings_alone(parsing):
    words = shlex.split(f"'sales' {to_str(SECTION, parsing)} {to_str({}, parsing)}")
    assert are_spelled(["sales", SECTION, {}], words)
    assert not are_spelled(["other", SECTION, {}], words)
    for change in ({"rate": 3e-4}, {"units": [8]}, {"on": False}, {"off": True}, {"new": 1}):
        assert not are_spelled(["sales", SECTION | change, {}], words)


def test_the_command_and_the_stamp_tell_any_two_values_apart():
    sections = [{}, *({"key": value} for value in VALUES)]
    for one, other in itertools.combinations(sections, 2):
        assert (to_str(one), unspelled(one)) != (to_str(other), unspelled(other)), (one, other)


def train_command(workspace):
    with Repo(str(workspace.root)) as repo:
        return next(stage.cmd for stage in repo.index.stages if stage.addressing.endswith("train@first"))


def test_a_key_that_moves_from_model_to_train_changes_the_command(workspace):
    commands = []
    for model, train in [({"l2": 5}, {}), ({}, {"l2": 5})]:
        workspace.set("experiments.first.model", {"kind": "ridge"} | model)
        workspace.set("experiments.first.train", train | {"seed": 1})
        commands.append(train_command(workspace))
    assert commands[0] != commands[1]


def test_a_mapping_with_numbers_for_keys_is_accepted_and_stamped(workspace):
    model = {"kind": "python", "widths": {1: 8, "last": 4}}
    workspace.set("experiments.first.model", model)
    workspace.set("experiments.first.train", {"steps": 5})
    assert are_spelled(["line", model, {"steps": 5}], shlex.split(train_command(workspace))[4:])
    assert unspelled(model) != unspelled(model | {"widths": {1: 9, "last": 4}})


def test_an_edit_before_a_stage_starts_is_not_recorded_under_the_old_command(workspace):
    edit = "path = Path('params.yaml'); path.write_text(path.read_text().replace('test: 50', 'test: 60'))"
    with (workspace.root / "stages/generators/line.py").open("a") as generator:
        generator.write(f"from pathlib import Path\n{edit}\n")
    done = workspace.run("dvc", "repro", "normalize@line", check=False)
    assert "normalize@line: params.yaml has other settings than this stage's command" in done.stderr
    assert "normalize@line" not in (workspace.root / "dvc.lock").read_text()
