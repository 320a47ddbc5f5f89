"""The pipeline as people drive it, through real git and DVC."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

import tensorrail


def ran(done):
    """But for the cheap stage that runs after any edit of params.yaml."""
    return [name for name in re.findall(r"Running stage '(.+)':", done.stdout) if name != "stamps"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(path, text):
    path.write_text(path.read_text() + text)


def stale(workspace):
    return set(json.loads(workspace.run("dvc", "status", "--json").stdout))


def test_a_cold_dvc_repro_quietly_gives_the_bytes_of_forked_stages_and_a_second_runs_nothing(built):
    built.run("rm", "-r", ".dvc/cache", ".tensorrail", "data", "models", "logs", "reports")
    done = built.run("dvc", "repro")
    assert {"ingest@line", "train@first", "train@second", "evaluate@second"} <= set(ran(done))
    assert done.stderr == ""
    assert built.run("git", "status", "--porcelain").stdout == ""  # dvc.lock has every output's hash.
    assert ran(built.run("dvc", "repro")) == []
    [logs] = (built.root / "logs/first").iterdir()
    assert f"logs/first/{logs.name}" in (built.root / "models/first/model.json").read_text()
    assert list(logs.rglob("events*"))
    assert not list((built.root / ".tensorrail").rglob("*.*"))


def test_a_branch_reruns_and_shows_one_experiment_and_checkout_brings_the_old_model_back(built):
    model = built.root / "models/second"
    before = contents(model)
    built.run("git", "checkout", "-b", "longer")
    built.set("experiments.second.train.steps", 80)
    assert ran(built.run("dvc", "repro")) == ["train@second", "evaluate@second"]
    built.commit()
    assert list(json.loads(built.run("dvc", "metrics", "diff", "main", "--json").stdout)) == [
        "reports/second/metrics.json"
    ]
    built.run("dvc", "plots", "diff", "main")
    assert (built.root / "dvc_plots/index.html").read_text().count("fit.png") >= 4
    assert contents(model) != before
    built.run("git", "checkout", "main")
    built.run("dvc", "checkout")
    assert contents(model) == before
    assert stale(built) == set()


def test_dvc_exp_run_sets_a_value(built):
    before = built.metrics("first")
    built.run("dvc", "exp", "run", "-S", "experiments.first.train.steps=3", "--name", "short")
    assert built.metrics("first")["validation"]["rmse"] > before["validation"]["rmse"]
    assert "short" in built.run("dvc", "exp", "list").stdout


@pytest.mark.routine
def test_in_a_checkout_an_edit_to_the_library_rebuilds_the_stages_that_can_run_it(built):
    built.become_checkout()
    append(built.root / "tensorrail/models/training/fit.py", "# A comment.\n")
    assert ran(built.run("dvc", "repro")) == ["library"]
    append(built.root / "tensorrail/evaluation/style.py", "MODEL = 'red'\n")
    assert ran(built.run("dvc", "repro")) == ["library", "evaluate@first", "evaluate@second"]
    append(built.root / "tensorrail/models/training/fit.py", "EDITED = True\n")
    assert "run `dvc repro`" in built.run("python", "-m", "stages.train", "first", check=False).stderr
    assert ran(built.run("dvc", "repro", "train@first")) == ["library", "train@first"]
    assert stale(built) == {"evaluate@first", "train@second"}


@pytest.mark.parametrize(
    "edit",
    [
        "path = Path('params.yaml'); path.write_text(path.read_text().replace('noise: 0.01', 'noise: 0.02'))",
        "open('tensorrail/data/sources/columns.py', 'a').write('#')",
        "import shutil; shutil.move(shutil.copy2(code := 'tensorrail/errors.py', 'old'), code)",
        "open('stages/generators/line.py', 'a').write('#')",
        "open('stages/ingest.py', 'a').write('#')",
        "path = Path('tensorrail.lock'); path.write_text(path.read_text().replace('ingest: ', 'ingest: x#'))",
    ],
)
def test_an_edit_during_a_run_is_never_recorded_as_up_to_date(workspace, edit):
    if "tensorrail/" in edit:
        workspace.become_checkout()
    with (workspace.root / "stages/generators/line.py").open("a") as generator:
        generator.write(f"from pathlib import Path\n{edit}\n")
    done = workspace.run("dvc", "repro", "ingest@line", check=False)
    assert "changed while this stage ran" in done.stderr
    assert "ingest@line" not in (workspace.root / "dvc.lock").read_text()
    assert not (workspace.root / "data/ingested/line").exists()


def test_a_new_hard_link_to_the_installed_library_is_no_edit(workspace, tmp_path):
    shutil.copytree(Path(tensorrail.__file__).parent, tmp_path / "tensorrail")
    workspace.environment["PYTHONPATH"] = str(tmp_path)
    with (workspace.root / "stages/generators/line.py").open("a") as generator:
        generator.write(
            f"import os; os.link({str(tmp_path / 'tensorrail/errors.py')!r}, {str(tmp_path / 'link')!r})\n"
        )
    workspace.run("dvc", "repro", "ingest@line")
    assert (tmp_path / "link").exists() and (workspace.root / "data/ingested/line").exists()


def test_a_failed_stage_leaves_no_output_and_the_last_good_model_can_be_restored(built):
    built.set("experiments.first.train.learning_rate", 1e12)
    done = built.run("dvc", "repro", check=False)
    assert re.search(r"error: train@first: .*train\.learning_rate", done.stderr)
    assert "Traceback" not in done.stderr
    assert not (built.root / "models/first").exists()
    built.run("git", "checkout", "params.yaml")
    built.run("dvc", "checkout")
    assert stale(built) == {"stamps"}


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("stesp", 3, "did you mean 'steps'?"),
        ("loss", "softmax_cross_entropy", "does not suit this regression"),
    ],
)
def test_a_bad_setting_is_refused_before_tensorflow_is_imported(built, key, value, message):
    built.set(f"experiments.first.train.{key}", value)
    command = ["python", "-X", "importtime", "-m", "stages.train", "first"]
    done = built.run(*command, check=False)
    (line,) = [line for line in done.stderr.splitlines() if not line.startswith("import time")]
    assert line.startswith("error: train@first: ") and message in line
    assert "tensorflow" not in done.stderr


def test_dvc_sends_no_usage_data(workspace):
    for key in ("core.analytics", "core.check_update"):
        assert workspace.run("dvc", "config", key).stdout.strip() == "false"


def test_a_dataset_damaged_in_the_cache_is_refused_and_can_be_rebuilt(built):
    targets = built.root / "data/normalized/line/targets.npy"
    good, digest = targets.read_bytes(), hashlib.md5(targets.read_bytes()).hexdigest()
    cached = built.root / ".dvc/cache/files/md5" / digest[:2] / digest[2:]
    cached.chmod(0o644)
    cached.write_bytes(good[:-8] + bytes(8))
    cached.chmod(0o444)
    built.run("sh", "-c", "rm -r data/normalized/line && dvc checkout")
    assert (
        "data/normalized/line is damaged"
        in built.run("python", "-m", "stages.train", "first", check=False).stderr
    )
    built.run("sh", "-c", "chmod -R u+w .dvc/cache/files && rm -r data/*ed/line && dvc repro")
    assert targets.read_bytes() == good
    assert stale(built) == set()


def test_a_run_mends_the_claims_that_a_killed_dvc_cut_off(built):
    (built.root / ".dvc/tmp/rwlock").write_text("")
    assert "Nothing to do" in built.run("tensorrail", "run").stdout


def test_a_killed_training_resumes_to_the_same_bytes(built):
    built.become_checkout()
    append(built.root / "tensorrail/models/training/checkpoints.py", "SHORTEST_GAP = 0.05\n")
    built.set("experiments.second.train", {"steps": 100_000, "batch_size": 64})
    built.set("experiments.second.model.units", [32])
    unbroken = built.copy(built.root.with_name("unbroken"))
    repro = ["dvc", "repro", "train@second"]
    built.kill_at_a_checkpoint(*repro)
    resumed = built.run(*repro)
    assert "resuming from step" in resumed.stdout + resumed.stderr
    unbroken.run(*repro)
    assert (built.root / "dvc.lock").read_text() == (unbroken.root / "dvc.lock").read_text()
    assert not (built.root / ".tensorrail/checkpoints/second").exists()


@pytest.mark.parametrize("block", ["datasets.line", "experiments.first"])
def test_a_run_reports_a_key_that_no_stage_reads(built, block):
    built.set(f"{block}.seed", 3)
    done = built.command("run", check=False)
    assert done.returncode == 1
    assert f"{block}: unknown key 'seed'" in done.stderr
