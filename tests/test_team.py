"""The routes of docs/reference/pipeline.md for teams, with a folder as the remote."""

import re
import shutil
from pathlib import Path

import pytest

CHECK_LOCK = Path(__file__).resolve().parents[1] / ".ci/check_lock.py"


@pytest.fixture
def clone(tmp_path):
    def clone(origin):
        origin.run("git", "clone", ".", tmp_path / "clone")
        return type(origin)(tmp_path / "clone")

    return clone


def test_a_clone_pulls_the_same_model_and_has_nothing_to_build(built, clone, tmp_path):
    built.run("dvc", "remote", "add", "--default", "storage", tmp_path / "storage")
    built.commit()
    built.run("dvc", "push", "--run-cache")
    rows = tmp_path / "rows.csv"
    rows.write_text("x\n0.25\n0.5\n")
    expected = built.command("predict", "second", rows).stdout
    assert len(expected.splitlines()) == 3

    colleague = clone(built)
    shutil.rmtree(built.root)
    colleague.run("dvc", "pull")
    assert colleague.run("tensorrail", "predict", "second", rows).stdout == expected
    assert "Running stage" not in colleague.run("dvc", "repro").stdout
    assert colleague.run("git", "status", "--porcelain").stdout == ""


@pytest.mark.routine
def test_conflicts_in_the_lock_and_the_metrics_are_rebuilt_away(built):
    scores = {}
    for branch, steps in (("theirs", 5), ("ours", 10)):
        built.run("git", "switch", "--create", branch, "main")
        built.run("dvc", "checkout")
        built.set("experiments.first.train.steps", steps)
        built.build()
        built.commit()
        scores[branch] = built.metrics("first")
    built.run("git", "merge", "theirs", check=False)
    conflicts = built.run("git", "diff", "--name-only", "--diff-filter=U").stdout.split()
    assert conflicts == ["dvc.lock", "params.yaml", "reports/first/metrics.json"]

    built.run("git", "checkout", "--theirs", "--", "params.yaml")
    built.run("git", "checkout", "--ours", "--", "dvc.lock", "reports")
    built.run("dvc", "checkout")
    assert re.findall("Running stage '(.+)'", built.run("dvc", "repro").stdout) in ([], ["stamps"])
    built.commit()
    assert built.metrics("first") == scores["theirs"] != scores["ours"]
    assert built.run("dvc", "status", "--json").stdout.strip() == "{}"


def test_ci_tells_a_stale_lock_from_a_fresh_one_without_the_cache(built, clone):
    colleague = clone(built)
    root = colleague.root
    (root / ".ci").mkdir()
    shutil.copy(CHECK_LOCK, root / ".ci")

    def faults():
        done = colleague.run("python", ".ci/check_lock.py", check=False)
        assert bool(done.returncode) == bool(done.stderr)
        colleague.run("git", "restore", ".")
        return set(done.stderr.splitlines()[:-1])

    assert faults() == set()

    colleague.set("experiments.first.train.steps", 41)
    (root / "reports/second/metrics.json").write_text("{}")
    stale = ("stamps", "train@first", "evaluate@first", "evaluate@second")
    assert faults() == {f"{name} is stale" for name in stale}

    with (root / "stages/evaluate.py").open("a") as script:
        script.write("NEW = 1\n")
    (root / "reports/first").rename(root / "reports/third")
    assert faults() == {
        "evaluate@first is stale",
        "evaluate@second is stale",
        "reports/first/metrics.json is missing",
        "reports/third/metrics.json is left from a removed block; delete it",
    }
