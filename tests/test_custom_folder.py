"""The user's own code and choices in a workspace, through real git and DVC."""

import re

import pytest

MODEL = """\
import keras
from custom.sizes import WIDTH

def build(input_shape, outputs):
    hidden = [keras.layers.Dense(WIDTH), keras.layers.BatchNormalization(), keras.layers.Dropout(0.2)]
    return keras.Sequential([keras.Input(input_shape), *hidden, keras.layers.Dense(outputs)])
"""
STEP = "def transform(frame):\n    return frame.assign(square=frame.x ** 2)\n"


def ran(done):
    return set(re.findall(r"Running stage '(.+@.+)':", done.stdout))


@pytest.fixture
def work(built):
    for name, code in {"model.py": MODEL, "sizes.py": "WIDTH = 8\n", "step.py": STEP}.items():
        (built.root / "custom" / name).write_text(code)
    built.set("experiments.second.model", {"kind": "python", "path": "custom/model.py"})
    return built


def test_an_edit_rebuilds_only_what_uses_the_file_and_an_old_commit_keeps_its_answers(work):
    rows = "".join(f"{n / 50},{(n / 50 - 1) ** 2}\n" for n in range(100))
    (work.root / "rows.csv").write_text(f"x,y\n{rows}")
    source = {"kind": "table", "path": "rows.csv", "target": "y", "transform": "custom/step.py"}
    work.set("datasets.rows", {"source": source, "split": {}, "normalize": {}})
    work.set("experiments.second.dataset", "rows")
    assert "second: training on the CPU" in work.build()["train@second"]
    work.commit()
    before = work.command("predict", "second", "rows.csv")
    assert "stale" not in before.stderr

    (work.root / "custom/unused.py").write_text("UNUSED = 1\n")
    assert ran(work.run("dvc", "repro")) == set()
    (work.root / "custom/sizes.py").write_text("WIDTH = 9\n")
    assert set(work.build()) == {"train@second", "evaluate@second"}
    (work.root / "custom/step.py").write_text(STEP.replace("** 2", "** 3"))
    assert "second is stale" in work.command("predict", "second", "rows.csv").stderr
    assert work.command("predict", "second", "rows.csv", "--rev", "HEAD").stdout == before.stdout
    (work.root / "custom/model.py").write_text(MODEL.replace("(WIDTH)", "(WIDHT)"))
    failed = work.run("dvc", "repro", check=False)
    assert {"ingest@rows", "train@second"} <= ran(failed) and "ingest@line" not in ran(failed)
    assert "error: train@second: custom/model.py, line 5: `hidden = " in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.routine
def test_a_killed_training_of_the_user_s_model_resumes_to_the_same_bytes(work):
    with (work.root / "custom/sizes.py").open("a") as code:
        code.write("import tensorrail.models.training.checkpoints as saving\nsaving.SHORTEST_GAP = 0.05\n")
    work.set("experiments.second.train", {"steps": 30_000, "patience": 50})
    unbroken, repro = work.copy(work.root.with_name("unbroken")), ["dvc", "repro", "train@second"]
    work.kill_at_a_checkpoint(*repro)
    assert "resuming from step" in work.run(*repro).stdout
    unbroken.environment["TENSORRAIL_THREADS"] = "1"
    unbroken.run(*repro)
    assert (work.root / "dvc.lock").read_text() == (unbroken.root / "dvc.lock").read_text()


def test_training_follows_the_metric_but_not_the_length_of_a_forecast(built):
    built.set("experiments.first.evaluate", {"forecast_steps": 3})
    assert ran(built.run("dvc", "repro")) == {"evaluate@first"}
    built.set("experiments.first.evaluate", {"metric": "mae"})
    assert set(built.build()) == {"train@first", "evaluate@first"}
    assert built.metrics("first")["comparison"]["metric"] == "mae"


def test_dvc_repro_records_no_secret_that_was_typed_into_params(workspace):
    source = {"kind": "table", "path": "params.yaml", "target": "y", "url": "https://example.com/?token=hush"}
    workspace.set("datasets.line.source", source)
    done = workspace.run("dvc", "repro", check=False)
    assert "set LINE_TOKEN" in done.stderr and "hush" not in done.stdout + done.stderr
    assert workspace.run("grep", "-rl", "hush", ".").stdout == "./params.yaml\n"
