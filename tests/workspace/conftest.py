import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tensorrail.workspace.installed import PACKAGE, template_root
from tensorrail.workspace.template import template_files, write_files


@pytest.fixture(autouse=True)
def git_without_identity(monkeypatch, tmp_path_factory):
    """Git as on a new machine, but for an ignore file that lists some of what we ship."""
    folder = tmp_path_factory.mktemp("git")
    (folder / "ignore").write_text("*.csv\n")
    (folder / "config").write_text(f"[user]\nuseConfigOnly = true\n[core]\nexcludesFile = {folder}/ignore\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER", "EMAIL"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def run():
    """Runs a command in a folder, with a virtual environment active."""

    def run(folder, *command, check=True, programs=Path(sys.executable).parent, library=PACKAGE.parent):
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "PYTHONPATH": str(library)}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    return run


@pytest.fixture
def commit(run):
    def commit(folder):
        run(folder, "git", "add", "--all", "--force")
        run(
            folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Work"
        )

    return commit


@pytest.fixture
def template(tmp_path):
    """A copy of this release's template, which a test may turn into another release."""
    write_files(tmp_path / "template", template_files(template_root()))
    return tmp_path / "template"


@pytest.fixture
def next_release(template):
    """The template with a copy of the library, as release 9.0.0. On PYTHONPATH, it is the installed one."""
    shutil.copytree(PACKAGE, template / "tensorrail")
    project = (template_root() / "pyproject.toml").read_text()
    (template / "pyproject.toml").write_text(re.sub(r'(?m)^version = ".*"', 'version = "9.0.0"', project))
    return template
