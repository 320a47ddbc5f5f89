import os
import sys
from importlib.metadata import version
from pathlib import Path

from ruamel.yaml import YAML


def test_help_and_version_work_outside_a_workspace(run, tmp_path):
    assert "init" in run(tmp_path, "tensorrail", "--help").stdout
    assert run(tmp_path, "tensorrail", "--version").stdout == f"tensorrail {version('tensorrail')}\n"
    refused = run(tmp_path, "tensorrail", "show", check=False)
    assert refused.returncode == 1
    assert refused.stderr == "error: this folder is not in a workspace; make one with `tensorrail init DIR`\n"


def test_init_makes_one_commit_that_dvc_can_read(run, tmp_path):
    run(tmp_path, "tensorrail", "init", "my work")
    root = tmp_path / "my work"
    assert run(root, "git", "rev-list", "--count", "main").stdout == "1\n"
    assert run(root, "git", "status", "--porcelain", "--ignored").stdout == ""
    assert "evaluate@mnist_lenet" in run(root, "dvc", "stage", "list", "--name-only").stdout
    for block in YAML().load(root / "params.yaml")["datasets"].values():
        assert (root / block["source"]["path"]).exists()
    for name in ("README.md", "docs/install.md", "prefect.yaml", "prefect.toml"):
        assert (root / name).is_file()


def test_an_empty_workspace_has_nothing_to_build(run, tmp_path):
    run(tmp_path, "tensorrail", "init", "--empty")
    assert not (tmp_path / "data").exists()
    assert YAML().load(tmp_path / "params.yaml") == {"datasets": {}, "experiments": {}}
    assert "up to date" in run(tmp_path, "dvc", "repro").stdout


def test_commands_go_to_the_code_of_the_workspace_above(run, commit, tmp_path):
    run(tmp_path, "tensorrail", "init", "--empty")
    (tmp_path / "tensorrail/cli/main.py").write_text("def main():\n    print('mine')\n")
    assert run(tmp_path / "docs", "tensorrail", "show").stdout == "mine\n"
    commit(tmp_path)
    assert (
        "tensorrail/cli/main.py had edits" in run(tmp_path / "docs", "tensorrail", "init", "--upgrade").stdout
    )


def test_init_says_to_activate_an_environment_that_is_not(run, tmp_path):
    launcher = Path(sys.executable).with_name("tensorrail")
    others = [folder for folder in os.get_exec_path() if Path(folder) != launcher.parent]
    assert "activate" in run(tmp_path, "env", f"PATH={os.pathsep.join(others)}", launcher, "init", "a").stdout
    assert "activate" not in run(tmp_path, launcher, "init", "b").stdout


def test_a_failed_init_leaves_the_folder_empty(run, tmp_path):
    launcher = Path(sys.executable).with_name("tensorrail")
    failed = run(tmp_path, "env", f"PATH={launcher.parent}", launcher, "init", check=False)
    assert failed.stderr == "error: [Errno 2] No such file or directory: 'git'\n"
    assert list(tmp_path.iterdir()) == []
