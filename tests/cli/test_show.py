"""`show`, `run` and the check of CI agree on what an edit makes stale, with the real dvc.yaml."""

import json
import shutil
from pathlib import Path

import pytest

from tensorrail.evaluation.results import print_results
from tensorrail.files import write_whole

CHECK_LOCK = Path(__file__).resolve().parents[2] / ".ci/check_lock.py"


def rows(workspace):
    lines = workspace.command("show").stdout.splitlines()
    return {words[0]: words[1:] for words in map(str.split, lines) if words}


def states(workspace):
    shown = rows(workspace)
    return shown["first"][-1], shown["second"][-1]


def test_an_edit_concerns_only_the_experiments_that_it_reaches(built):
    (built.root / "custom/unused.py").write_text("WIDTH = 1\n")
    assert states(built) == ("fresh", "fresh")
    assert "stamps is stale" in built.run("python", CHECK_LOCK, check=False).stderr
    assert not built.build()
    assert "up to date" in built.run("dvc", "status").stdout

    built.set("experiments.second.train.steps", 41)
    assert states(built) == ("fresh", "stale")
    assert f"{built.metrics('first')['baseline']['rmse']:.4g}" in rows(built)["first"]
    assert list(built.build()) == ["train@second", "evaluate@second"]
    assert "up to date" in built.run("dvc", "status").stdout


def test_in_a_checkout_an_edit_of_the_library_concerns_only_the_stages_that_run_it(built):
    built.become_checkout()
    with (built.root / "tensorrail/cli/commands/ui.py").open("a") as file:
        file.write("EDITED = True\n")
    assert states(built) == ("fresh", "fresh")
    assert not built.build()
    with (built.root / "tensorrail/evaluation/style.py").open("a") as file:
        file.write("print(end='')\n")
    assert states(built) == ("stale", "stale")
    assert sorted(built.build()) == ["evaluate@first", "evaluate@second"]
    assert "up to date" in built.run("dvc", "status").stdout


def test_a_clone_without_data_is_judged_by_the_recorded_stamps(built):
    built.run("git", "clean", "-xdf", "--", "data", "models", "reports")
    shutil.rmtree(built.root / ".dvc/cache")
    assert states(built) == ("fresh", "fresh")
    built.run("python", CHECK_LOCK)
    lock = (built.root / "dvc.lock").read_text()
    stamp = "path: data/stamps/experiments/second\n      hash: md5\n      md5: "
    (built.root / "dvc.lock").write_text(lock.replace(stamp, f"{stamp}f"))
    assert states(built) == ("fresh", "stale")


def test_another_library_makes_all_stale_and_says_what_to_do(built):
    lock = built.root / "tensorrail.lock"
    lock.write_text(lock.read_text().replace("  train: ", "  train: f"))
    *table, last = built.run("tensorrail", "show").stdout.splitlines()
    assert last == "The installed library differs from tensorrail.lock; run `tensorrail init --upgrade`."
    assert [line.split()[-1] for line in table[2:]] == ["stale", "stale"]


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        ({"metric": "auc", "beats": True}, "auc 0.7 - 0.5 mean yes"),
        (
            {"metric": "mae", "beats": False, "verdict": "beats the baseline, but not a constant"},
            "mae 1 2 3 mean no",
        ),
        ({"metric": "mae", "beats": None}, "mae 1 2 3 mean can't tell"),
        ({"verdict": "beats the baseline"}, "mae 1 2 3 mean -"),
    ],
)
def test_the_row_follows_the_fields_of_the_comparison(workspace, monkeypatch, capsys, comparison, expected):
    metrics = {
        "validation": {"mae": 1, "auc": 0.7},
        "test": {"mae": 2, "auc": None},
        "baseline": {"mae": 3, "auc": 0.5, "rule": "mean"},
        "comparison": comparison,
    }
    write_whole(workspace.root / "reports/first/metrics.json", json.dumps(metrics))
    monkeypatch.chdir(workspace.root)
    print_results(["first"], stale=[])
    assert capsys.readouterr().out.splitlines()[-1].split() == f"first {expected} fresh".split()
