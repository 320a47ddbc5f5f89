"""From a user's file to predictions, through the commands."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from tensorrail.data.storage.dataset import Dataset

EMPTY = "# My notes.\ndatasets: {}\nexperiments: {}\n"
TARGET = "Bob's 收入 $HOME `id` ${x}"


def write_sales(path, days):
    week = np.array([0, 30, 10, 40, 5, 60, 20])[np.arange(days) % 7]
    values = 200 + week + np.random.default_rng(0).normal(0, 3, days).round(2)
    frame = pd.DataFrame({"Date": pd.date_range("2023-01-01", periods=days), TARGET: values})
    frame["tomorrow"] = frame[TARGET].shift(-1)
    frame[::-1].to_csv(path, index=False, sep=";", date_format="%d.%m.%Y")
    return path


def params(workspace):
    return YAML(typ="safe").load(workspace.root / "params.yaml")


def test_a_series_from_add_to_remove(new_workspace, tmp_path):
    work = new_workspace(EMPTY)
    first = write_sales(tmp_path / "my $ales '销售'.csv", 400)
    done = work.run(
        "tensorrail", "add", "sales", first, "--target", TARGET, "--features", "tomorrow", "--horizon", 7
    )
    assert "Left out 'tomorrow'" in done.stdout
    assert params(work)["experiments"]["sales"]["window"]["season"] == 7
    work.build()
    assert work.metrics("sales")["test"]["mae"] < work.metrics("sales")["baseline"]["mae"]
    forecast = (work.root / "reports/sales/forecast.csv").read_text()
    assert forecast.splitlines()[1].startswith("2024-02-05,")
    work.commit()

    settings, newer = (work.root / "params.yaml").read_text(), write_sales(tmp_path / "next week.csv", 407)
    assert work.command("predict", "sales", newer).stdout.splitlines()[1].startswith("2024-02-12,")
    work.command("add", "sales", newer, "--replace")
    assert (work.root / "params.yaml").read_text() == settings
    assert "ingest@sales" in work.run("dvc", "status").stdout
    work.run("dvc", "get", ".", "data/raw/sales.csv", "--rev", "HEAD", "--out", tmp_path / "old.csv")
    assert (tmp_path / "old.csv").read_bytes() == first.read_bytes()

    work.command("remove", "sales")
    assert (work.root / "params.yaml").read_text() == EMPTY
    assert "@sales" not in (work.root / "dvc.lock").read_text()
    assert not (work.root / "models/sales").exists()
    assert (work.root / "data/raw/sales.csv").read_bytes() == newer.read_bytes()
    assert work.command("predict", "sales", first, "--rev", "HEAD").stdout == forecast
    assert not (work.root / "models/sales").exists()


def test_a_table_loses_its_id_and_its_leak(new_workspace, tmp_path):
    work, random = new_workspace(EMPTY), np.random.default_rng(0)
    label = random.choice(["stays", "leaves"], 200)
    frame = pd.DataFrame(
        {
            "id": range(200),
            "age": random.integers(20, 70, 200),
            "left": 1 * (label == "leaves"),
            "label": label,
        }
    )
    frame.to_parquet(tmp_path / "staff.parquet")
    work.command("add", "staff", tmp_path / "staff.parquet")
    work.run("dvc", "repro", "normalize@staff")
    schema = Dataset.load(work.root / "data/normalized/staff").schema
    assert (schema.task, schema.input_names) == ("classification", ["age"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sales"], "the candidates are .*'tomorrow'"),
        (["sales", "--target", "tomorow"], "did you mean 'tomorrow'"),
        (["sales", "--target", TARGET, "--horizon", "30"], "too short|no train rows"),
        (["first", "--target", TARGET], "--replace"),
        (["2024"], "bad name"),
    ],
)
def test_a_refused_add_changes_nothing(workspace, tmp_path, arguments, message):
    name, *options = arguments
    done = workspace.run(
        "tensorrail", "add", name, write_sales(tmp_path / "sales.csv", 70), *options, check=False
    )
    assert done.returncode == 1
    assert pd.Series(done.stderr.splitlines()).str.contains(message).tolist() == [True]
    assert workspace.run("git", "status", "--porcelain").stdout == ""


def test_the_lines_that_export_prints_run_as_they_are(built, tmp_path):
    printed = built.command("export", "first", tmp_path / "it's here").stdout
    *setup, call = printed.split("To try it:")[1].strip().splitlines()
    assert "prediction" in built.run("python", "-c", "\n".join([*setup, f"print({call})"])).stdout


def test_a_notebook_predicts_from_a_frame_as_the_command_does_from_a_file(built):
    (built.root / "new.csv").write_text("note,X\na,0.5\nb,2\n")
    from_file = pd.read_csv(io.StringIO(built.command("predict", "first", "new.csv").stdout))
    call = "tensorrail.predict('first', pandas.DataFrame({'x': [0.5, 2]}))"
    script = f"import pandas, tensorrail; print({call}.prediction.tolist())"
    assert json.loads(built.run("python", "-c", script).stdout) == pytest.approx(
        from_file.prediction.tolist()
    )
    assert from_file.prediction.tolist() == pytest.approx([0.35, 0.5], abs=0.02)
