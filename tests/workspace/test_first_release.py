"""A workspace that release 0.1.0 made and built. tests/formats/make_workspace.py says what it holds."""

import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

import tensorrail
from tensorrail.cli.main import main
from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.errors import UserError
from tensorrail.production.fetching import fetch_latest_model, latest_model
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import read_params
from tensorrail.workspace.installed import template_root
from tensorrail.workspace.template import workspace_files
from tensorrail.workspace.upgrade import upgrade
from tests.conftest import Workspace

ARCHIVE = Path(__file__).parents[1] / "formats/workspace-0.1.0.tar.xz"
INPUTS = {"table": "table.csv", "series": "series.csv", "images": "images"}
REFUSAL = r"built by tensorrail 0\.1\.0 with an edited stages/networks, .* `git checkout {} && dvc checkout`"
OWN_STAGE = "\n  # Ours.\n  count:\n    cmd: python count.py\n    deps: [stages/reading]\n"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    workspace = Workspace(folder / "work")
    workspace.run("git", "reset", "--hard")
    workspace.run("dvc", "checkout", "--allow-missing")
    return folder


@pytest.fixture
def old(stored, tmp_path, monkeypatch):
    shutil.copytree(stored, tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy/work")
    return Workspace(Path.cwd())


def assert_answers(name, label, rev=None):
    """Later releases add columns, such as the line of each case."""
    expected = pd.read_csv(f"../answers/{name}@{label}.csv")
    answer = tensorrail.predict(name, f"../inputs/{INPUTS[name]}", rev)
    found = pd.read_csv(io.StringIO(answer.to_csv(index=False)))[expected.columns]
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4, atol=1e-5)


def opens(name, rev=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder = fetch_latest_model(name, rev, Path(scratch)) if rev else latest_model(name)
        return (folder / "model.json").is_file()


def test_models_answer_as_they_did_before_the_upgrade_after_it_and_after_a_rebuild(old):
    assert_answers("table", "main")
    params = (old.root / "params.yaml").read_bytes()
    said = old.command("init", "--upgrade").stdout
    assert "edited" not in said and "train@series" in said
    assert (old.root / "params.yaml").read_bytes() == params
    for name, label in (("table", "main"), ("series", "first"), ("images", "first")):
        assert_answers(name, label)
    old.build()
    old.commit()
    for name in INPUTS:
        assert_answers(name, "first", rev="first")
    assert_answers("table", "main", rev="HEAD~")


def test_the_copies_of_the_library_and_the_manual_go(old):
    old.run("python", "-c", "import stages.settings.params")  # Leaves bytecode.
    upgrade(old.root, template_root())
    old.commit()
    shipped = workspace_files(template_root(), recipes=False)
    tracked = set(old.run("git", "ls-files", ":!data", ":!reports").stdout.split())
    assert tracked == {*shipped, "dvc.lock", "tensorrail.lock"}
    assert not (old.root / "docs").exists() and not (old.root / "stages/settings").exists()
    assert (old.root / "README.md").read_bytes() == shipped["README.md"]
    assert YAML(typ="safe").load(old.root / "dvc.yaml") == YAML(typ="safe").load(shipped["dvc.yaml"])


def test_the_users_edits_and_additions_are_kept_and_named(old, capsys):
    old.run("git", "checkout", "edited", "--", "stages/networks")
    edited = (old.root / "stages/networks/build.py").read_bytes()
    (old.root / "count.py").write_text("from stages.reading.table import read_table\n")
    for name, text in (("dvc.yaml", OWN_STAGE), ("stages/generators/line.py", "#\n"), ("README.md", "Ours")):
        with (old.root / name).open("a") as file:
            file.write(text)
    assert main(["init", "--upgrade"]) == 0
    assert [line.split(",")[0] for line in capsys.readouterr().out.splitlines()[:4]] == [
        "Your edited stages/networks/build.py is kept as edited-in-0.1.0/stages/networks/build.py",
        "Your edited stages/generators/line.py stays in use",
        "Your count.py uses stages.reading.table",
        "Your dvc.yaml:count uses stages/reading",
    ]
    assert (old.root / "edited-in-0.1.0/stages/networks/build.py").read_bytes() == edited
    assert (old.root / "dvc.yaml").read_text().endswith(OWN_STAGE)
    assert (old.root / "README.md").read_text().endswith("Ours")
    assert opens("table")  # The edit came after the build.


def test_an_upgrade_points_out_a_recorded_token_without_printing_it(old, capsys):
    old.set("datasets.table.source.url", "https://example.com/table.csv?token=hush-hush")
    old.commit()
    assert main(["init", "--upgrade"]) == 0
    said = capsys.readouterr().out
    assert "token is in params.yaml" in said and "token is in git's history" in said
    assert "hush-hush" not in said


def test_a_model_that_edited_code_built_is_refused(old):
    with pytest.raises(UserError, match=REFUSAL.format("edited")):
        opens("table", "edited")
    old.run("sh", "-ec", "git switch edited; dvc checkout models/table")
    commit = old.run("git", "rev-parse", "--short", "HEAD").stdout.strip()
    upgrade(old.root, template_root())
    assert opens("series") and opens("table", "main")
    with pytest.raises(UserError, match=REFUSAL.format(commit)):
        opens("table")
    refused = old.command("predict", "table", "../inputs/table.csv", check=False)
    assert (refused.returncode, refused.stdout) == (1, "") and "edited stages/networks" in refused.stderr


@pytest.mark.parametrize("witness", [".git", ".tensorrail"])
def test_a_model_is_still_known_when_a_build_has_remade_only_its_data(old, witness):
    upgrade(old.root, template_root())
    old.run("dvc", "repro", "ingest@table")
    if witness == ".git":
        shutil.rmtree(".tensorrail")
    else:
        shutil.rmtree(".git")
        subprocess.run(["git", "init", "--quiet"], check=True)
    assert opens("table")


def test_a_model_that_no_lock_lists_is_refused(old):
    with (old.root / "models/table/model.json").open("a") as file:
        file.write("\n")
    with pytest.raises(UserError, match=r"damaged or in no dvc\.lock"):
        opens("table")


@pytest.mark.parametrize("command", ["run", "sweep table train.seed=1,2", "add a ../inputs/table.csv", "ui"])
def test_commands_that_build_say_to_upgrade(old, capsys, command):
    assert main(command.split()) == 1
    assert capsys.readouterr().err.endswith("is installed; run `tensorrail init --upgrade`\n")


def test_a_target_of_a_few_whole_numbers_stays_a_regression(old):
    (old.root / "data/raw/wine.csv").write_text(
        "acid,quality\n" + "".join(f"{n / 7},{n % 5}\n" for n in range(50))
    )
    source = {"kind": "table", "path": "data/raw/wine.csv", "target": "quality"}
    old.set("datasets.wine", {"source": source, "split": {}, "normalize": {}})
    assert "Dataset wine now says `task: regression`" in old.command("init", "--upgrade").stdout
    assert read_params(old.root / "params.yaml")["datasets"]["wine"]["source"] == source | {
        "task": "regression"
    }


@pytest.mark.parametrize("name", ["table", "series", "images"])
def test_its_datasets_open_and_give_the_scores_that_they_gave(old, name):
    from tensorrail.tasks.report import build_report

    dataset = Dataset.load(
        Path("data/normalized", read_params(Path("params.yaml"))["experiments"][name]["dataset"])
    )
    report = build_report(
        tensorrail.load(name), dataset, Windows.load(Path("data/windows", name)), Evaluate()
    )
    recorded = old.metrics(name)["test"]
    assert {key: report.metrics["test"][key] for key in recorded} == pytest.approx(recorded, rel=1e-4)
