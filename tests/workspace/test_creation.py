import json
import os
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.cli.main import main
from tensorrail.errors import UserError
from tensorrail.workspace.creation import create
from tensorrail.workspace.installed import release
from tensorrail.workspace.lock import outdated_stages
from tensorrail.workspace.template import read_files, write_files
from tests.conftest import PARAMS, Workspace

PROGRAM = Path(sys.executable).with_name("tensorrail")


@pytest.fixture
def repository(run, commit, tmp_path):
    """Someone's project, on a branch, with one change staged."""
    root = tmp_path / "project"
    write_files(root, {"app.py": b"", "README.md": b"Ours\n", ".gitignore": b"/build/\n"})
    run(root, "git", "init", "--initial-branch=feature")
    commit(root)
    (root / "app.py").write_text("staged = True\n")
    run(root, "git", "add", "app.py")
    return root


def test_help_and_version_work_outside_a_workspace(run, tmp_path):
    assert {"init", "predict"} <= set(run(tmp_path, "tensorrail", "--help").stdout.split())
    assert run(tmp_path, "tensorrail", "--version").stdout == f"tensorrail {release()}\n"


@pytest.mark.parametrize("command", ["show", "run", "predict a b.csv", "add a b.csv", "init --upgrade"])
def test_other_commands_need_a_workspace(monkeypatch, capsys, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 1
    message = "error: this folder is not in a workspace; make one with `tensorrail init DIR`\n"
    assert capsys.readouterr().err == message


def test_init_makes_one_commit_that_dvc_can_read(run, tmp_path):
    run(tmp_path, "tensorrail", "init", "my work")
    root = tmp_path / "my work"
    assert run(root, "git", "rev-list", "--count", "main").stdout == "1\n"
    assert run(root, "git", "status", "--porcelain", "--ignored").stdout == "!! .tensorrail/\n"
    assert "evaluate@mnist_lenet" in run(root, "dvc", "stage", "list", "--name-only").stdout
    for block in YAML().load(root / "params.yaml")["datasets"].values():
        assert (root / block["source"]["path"]).exists()
    assert outdated_stages(root) == set()


def test_an_empty_workspace_has_nothing_to_train(run, tmp_path):
    run(tmp_path, "tensorrail", "init", "--empty")
    assert not (tmp_path / "data").exists()
    assert YAML().load(tmp_path / "params.yaml") == {"datasets": {}, "experiments": {}}
    run(tmp_path, "dvc", "repro")
    assert list(YAML().load(tmp_path / "dvc.lock")["stages"]) == ["stamps"]


def test_init_says_to_activate_an_environment_that_is_not(run, tmp_path):
    others = [folder for folder in os.get_exec_path() if Path(folder) != PROGRAM.parent]
    assert "activate" in run(tmp_path, "env", f"PATH={os.pathsep.join(others)}", PROGRAM, "init", "a").stdout
    assert "activate" not in run(tmp_path, PROGRAM, "init", "b").stdout


def test_a_failed_init_leaves_the_folder_empty(run, tmp_path):
    failed = run(tmp_path, "env", f"PATH={PROGRAM.parent}", PROGRAM, "init", check=False)
    assert failed.stderr == "error: [Errno 2] No such file or directory: 'git'\n"
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_holds_files_is_left_as_it_is(template, tmp_path):
    write_files(tmp_path / "work", {"notes.txt": b"mine"})
    with pytest.raises(UserError, match=r"already holds notes\.txt"):
        create(tmp_path / "work", template, recipes=True)
    assert read_files(tmp_path / "work", ["*"]) == {"notes.txt": b"mine"}


def test_a_virtual_environment_may_be_there_first(run, template, tmp_path):
    write_files(tmp_path / "work", {".venv/pyvenv.cfg": b"mine"})
    create(tmp_path / "work", template, recipes=False)
    assert "!! .venv/" in run(tmp_path / "work", "git", "status", "--porcelain", "--ignored").stdout


def test_the_commit_is_the_users_when_git_knows_them(run, template, tmp_path):
    run(tmp_path, "git", "config", "--global", "user.name", "Ada")
    run(tmp_path, "git", "config", "--global", "user.email", "ada@example.com")
    create(tmp_path / "work", template, recipes=False)
    assert run(tmp_path / "work", "git", "log", "--format=%an").stdout == "Ada\n"


def test_in_a_subfolder_the_repository_is_left_alone_and_has_the_history(run, repository):
    run(repository, "git", "config", "user.name", "Ada")
    run(repository, "git", "config", "user.email", "ada@example.com")
    (repository / ".git/info/exclude").write_text("*.lock\n")
    said = run(repository, "tensorrail", "init", "ml/work").stdout.splitlines()
    root = repository / "ml/work"
    assert not (root / ".git").exists()
    assert run(root, "git", "status", "--porcelain", "--branch").stdout == "## feature\nM  app.py\n?? ml/\n"
    run(root, "sh", "-ec", "\n".join(line for line in said if line.startswith("  git ")))
    assert run(root, "git", "status", "--porcelain", "--ignored").stdout == "!! ml/work/.tensorrail/\n"

    (root / "params.yaml").write_text(PARAMS)
    (root / "rows.csv").write_text("x\n0.25\n")
    run(root, "sh", "-ec", "dvc repro evaluate@first; git add --all; git commit -m First")
    (root / "params.yaml").write_text(PARAMS.replace("0.1, steps: 40", "0.1, steps: 2"))
    before = Workspace(root).command("predict", "first", "rows.csv").stdout
    Workspace(root).build("evaluate@first")
    scores = json.loads(run(root, "dvc", "metrics", "diff", "--json").stdout)["reports/first/metrics.json"]
    assert scores["test.rmse"]["new"] > scores["test.rmse"]["old"]
    assert Workspace(root).command("predict", "first", "rows.csv", "--rev", "HEAD").stdout == before


def test_among_a_repositorys_files_it_keeps_their_readme_rules_and_remotes(run, repository):
    config = "[core]\n    remote = ours\n    analytics = true\n['remote \"ours\"']\n    url = ../store"
    write_files(repository, {".dvc/config": config.encode(), "data/private.json": b"{}"})
    said = run(repository, "tensorrail", "init").stdout
    assert (repository / "README.md").read_text() == "Ours\n"
    assert (repository / ".gitignore").read_text().endswith("!/tensorrail.lock\n\n/build/\n")
    (merged := ConfigParser()).read(repository / ".dvc/config")
    assert dict(merged["core"]) == {"remote": "ours", "analytics": "true", "check_update": "false"}
    assert merged["parsing"]["bool"] == "boolean_optional"
    assert run(repository, "dvc", "remote", "list").stdout.startswith("ours")
    assert run(repository, "git", "diff", "--cached", "--name-only").stdout == "app.py\n"
    run(repository, "sh", "-ec", "\n".join(line for line in said.splitlines() if "git add" in line))
    assert (
        run(repository, "git", "ls-files", "--others", "--exclude-standard").stdout == "data/private.json\n"
    )


@pytest.mark.parametrize(
    ("folder", "file", "message"),
    [
        (".", "params.yaml", r"already holds params\.yaml, a name that a workspace needs"),
        (".", "models/user.py", "already holds models/"),
        ("build/ml", "other", r"project ignores .*build/ml"),
    ],
)
def test_a_taken_name_or_an_ignored_folder_is_refused(run, repository, template, folder, file, message):
    write_files(repository, {file: b"mine"})
    before = sorted(repository.rglob("*"))
    with pytest.raises(UserError, match=message):
        create(repository / folder, template, recipes=False)
    assert sorted(repository.rglob("*")) == before


def test_a_failed_init_puts_a_repositorys_files_back(run, repository, template):
    (template / "stages/train.py").write_text("def")
    with pytest.raises(UserError, match=r"train\.py, line 1, is not valid Python"):
        create(repository, template, recipes=True)
    assert run(repository, "git", "status", "--porcelain", "--ignored").stdout == "M  app.py\n"
