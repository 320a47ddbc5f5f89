"""Build and install the package as its users do. These tests need the package index."""

import functools
import json
import shutil
import sys
import tarfile
import zipfile

import pytest

from tensorrail.workspace.installed import template_root
from tensorrail.workspace.lock import current_lock, read_lock
from tensorrail.workspace.template import workspace_files, write_files

pytestmark = pytest.mark.wheel
ROOT = template_root()


@pytest.fixture
def checkout(template):
    """The project's files, with a user's private ones among them."""
    shutil.copytree(ROOT / "tensorrail", template / "tensorrail")
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", "dvc.yaml"):
        shutil.copy(ROOT / name, template)
    private = [".env", ".dvc/config", "data/raw/pay.csv", "models/a/b", "custom/pay.py"]
    write_files(template, dict.fromkeys(private, b"hush-hush"))
    return template


@pytest.fixture
def run(run):
    """With no way to the checkout's library."""
    return functools.partial(run, library="")


@pytest.fixture
def install(run, tmp_path):
    """Installs into a new environment outside the checkout, and returns its folder of programs."""

    def install(*arguments):
        run(tmp_path, "uv", "venv", "--python", sys.executable, "environment")
        pins = ROOT / "requirements.txt"
        run(tmp_path, "uv", "pip", "install", "--python", "environment", "--constraint", pins, *arguments)
        return tmp_path / "environment/bin"

    return install


def test_the_wheel_makes_a_workspace_that_builds(run, checkout, install, tmp_path):
    run(checkout, "uv", "build", "--wheel", "--out-dir", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
        assert {name.split("/")[0] for name in names} == {"tensorrail"}
        assert not any(b"hush-hush" in archive.read(name) for name in names)
    shutil.rmtree(checkout)
    programs, root = install(wheel), tmp_path / "work"

    run(tmp_path, "tensorrail", "init", "work", programs=programs)
    run(root, "dvc", "repro", "evaluate@linear", programs=programs)
    assert json.loads((root / "reports/linear/metrics.json").read_bytes())["test"]["rmse"] < 0.001
    assert "fresh" in run(root, "tensorrail", "show", programs=programs).stdout


@pytest.mark.parametrize("source", ["sdist", "git"])
def test_other_sources_give_the_same_workspace(run, commit, checkout, install, tmp_path, source):
    if source == "sdist":
        run(checkout, "uv", "build", "--sdist", "--out-dir", tmp_path)
        [package] = tmp_path.glob("*.tar.gz")
        with tarfile.open(package) as archive:
            assert not any(b"hush-hush" in archive.extractfile(member).read() for member in archive)
    else:
        run(checkout, "git", "init")
        commit(checkout)
        package = f"git+{checkout.as_uri()}"
    run(tmp_path, "tensorrail", "init", "work", programs=(programs := install(package)))
    run(tmp_path / "work", "dvc", "repro", "evaluate@linear", programs=programs)

    expected = workspace_files(ROOT)
    assert read_lock(tmp_path / "work").stages == current_lock(tmp_path / "work").stages
    assert [name for name in expected if (tmp_path / "work" / name).read_bytes() != expected[name]] == []
