"""A real workspace, small enough to build in a test."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from ruamel.yaml import YAML

from tensorrail import process
from tensorrail.cli.main import main
from tensorrail.workspace.lock import write_lock
from tensorrail.workspace.template import shipped_hashes, template_files, write_files

process.claim()
ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# Two experiments that train in an instant.
PARAMS = """\
datasets:
  line:
    source: {kind: generator, path: stages/generators/line.py, rows: 200, noise: 0.01}
    split: {validation: 50, test: 50}
    normalize: {method: standard}
experiments:
  first:
    dataset: line
    window: {}
    model: {kind: linear}
    train: {optimizer: sgd, learning_rate: 0.1, steps: 40}
    evaluate: {}
  second:
    dataset: line
    window: {}
    model: {kind: dense, units: [4]}
    train: {learning_rate: 0.01, steps: 40}
    evaluate: {}
"""


class Workspace:
    """A new git and DVC repository that runs this checkout's library, with everything committed on `main`."""

    def __init__(self, root, params=PARAMS):
        self.root = root
        self.environment = {
            **{key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"},
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT),
            **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
        }
        if root.exists():
            return
        files = template_files(ROOT, recipes=False) | {"params.yaml": params.encode()}
        write_files(root, files)
        write_lock(root, shipped_hashes(files))
        self.run("git", "init", "--initial-branch=main")
        self.commit()

    def copy(self, root):
        shutil.copytree(self.root, root)
        return Workspace(root)

    def become_checkout(self):
        """Take in a copy of the library, which the stages then import and a test may edit."""
        shutil.copytree(ROOT / "tensorrail", self.root / "tensorrail")
        for name in ("dvc.yaml", "pyproject.toml", "requirements.txt"):
            shutil.copy(ROOT / name, self.root)
        self.run("dvc", "repro", "library")

    def run(self, *command, check=True):
        done = subprocess.run(
            list(map(str, command)), cwd=self.root, env=self.environment, capture_output=True, text=True
        )
        assert not (check and done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def command(self, *arguments, check=True):
        """As `run("tensorrail", …)`, but in this process, which has TensorFlow and DVC loaded already."""
        words, out, errors = list(map(str, arguments)), io.StringIO(), io.StringIO()
        environment = mock.patch.dict(os.environ, self.environment)
        with chdir(self.root), environment, redirect_stdout(out), redirect_stderr(errors):
            done = subprocess.CompletedProcess(words, main(words), out.getvalue(), errors.getvalue())
        assert not (check and done.returncode), done
        return done

    def build(self, *targets):
        """As `dvc repro`, but with one import of TensorFlow. Gives the stages that ran, with their lines."""
        request = json.dumps({"targets": targets, "jobs": 2})
        printed = self.run("python", "-m", "tensorrail.orchestration", request).stdout
        events = [json.loads(line)[:3] for line in printed.splitlines()]
        assert events[-1] == ["finished", "", ""] and "failed" not in [kind for kind, *_ in events], printed
        return {
            started: [text for kind, stage, text in events if (kind, stage) == ("line", started)]
            for kind, started, _ in events
            if kind == "started"
        }

    def kill_at_a_checkpoint(self, *command):
        running = subprocess.Popen(command, cwd=self.root, env=self.environment, start_new_session=True)
        while not any((self.root / ".tensorrail/checkpoints").rglob("*.npz")):
            assert running.poll() is None
            time.sleep(0.02)
        os.killpg(running.pid, signal.SIGKILL)
        running.wait()

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--allow-empty", "--message=Work")

    def set(self, key, value):
        """Change one value of params.yaml, such as `experiments.first.train.steps`."""
        yaml, path = YAML(), self.root / "params.yaml"
        params = section = yaml.load(path)
        *parents, last = key.split(".")
        for parent in parents:
            section = section[parent]
        section[last] = value
        yaml.dump(params, path)

    def metrics(self, name):
        return json.loads((self.root / "reports" / name / "metrics.json").read_bytes())


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory):
    """Makes a workspace from the text of a params.yaml."""
    return lambda params=PARAMS: Workspace(tmp_path_factory.mktemp("workspace") / "work", params)


@pytest.fixture
def workspace(new_workspace):
    """The two small experiments, not yet built."""
    return new_workspace()


@pytest.fixture(scope="session")
def _built_once(new_workspace):
    workspace = new_workspace()
    workspace.build()
    workspace.commit()
    return workspace


@pytest.fixture
def built(_built_once, tmp_path):
    """The two small experiments, built and committed. A copy, so a test may change it."""
    return _built_once.copy(tmp_path / "built")
