"""`promote`, `rollback`, `compare` and `show` in a real workspace."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tensorrail
from tensorrail.cli.main import main
from tensorrail.data.storage.checksums import seal
from tensorrail.errors import UserError
from tensorrail.models.predictor import Predictor
from tensorrail.production import history, in_use, store
from tensorrail.production.history import Entry, History, read_history

SHUFFLED = """\
def generate(rows, noise, random):
    x = random.uniform(0, 1, rows)
    return {"x": x + 1e-9, "y": random.permutation(0.1 * x + 0.3)}
"""


@pytest.fixture
def cli(built, monkeypatch, capsys):
    """Runs a command in this process. Gives what it printed, once its exit status is checked."""
    monkeypatch.chdir(built.root)

    def run(*arguments, status=0):
        found = main(arguments)
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run


def kind(predictor):
    return next(iter(predictor.card.members.values())).kind


@pytest.mark.routine
def test_shuffled_labels_a_weaker_model_and_a_stale_build_are_refused(built, cli):
    (built.root / "shuffled.py").write_text(SHUFFLED)
    source = {"kind": "generator", "path": "shuffled.py", "rows": 600}
    block = {"window": {}, "model": {"kind": "linear"}, "evaluate": {}}
    train = {"optimizer": "sgd", "learning_rate": 0.1}
    built.set("datasets.shuffled", {"source": source, "split": {}, "normalize": {}})
    built.set("experiments.shuffled", {"dataset": "shuffled", **block, "train": train | {"steps": 40}})
    built.set("experiments.weak", {"dataset": "line", **block, "train": train | {"steps": 40, "l2": 1}})
    built.run("tensorrail", "run", "shuffled", "weak")

    assert "no better than a constant" in cli("promote", "shuffled", status=1)
    assert "is now in use" in cli("promote", "first")
    version = in_use.version("first")
    assert "check that the target" in cli("promote", "first", "--from", "shuffled", status=1)
    for _ in range(2):
        assert "worse than the model in use" in cli("promote", "first", "--from", "weak", status=1)
    assert "in use already" in cli("promote", "first")
    lines = (built.root / "production/first/decisions.jsonl").read_text().splitlines()
    assert [json.loads(line)["action"] for line in lines] == ["promoted", "refused", "refused"]
    figures = json.loads(lines[-1])["figures"]["in_use"]
    assert figures["scores"] == pytest.approx(
        [built.metrics(name)["test"]["rmse"] for name in ("weak", "first")]
    )
    assert 0 < figures["interval"][0] < figures["difference"] < figures["interval"][1]

    cli("promote", "weak", "--from", "second")
    assert "was set aside" in cli("show")
    assert "is now in use" in cli("promote", "weak", "--from", "first")
    assert "first@HEAD is better than weak\n" in cli("compare", "weak", "first@HEAD")
    assert "no difference beyond chance" in cli("compare", "weak@production", "first@production")
    built.set("experiments.second.train.steps", 41)
    assert "it is stale" in cli("promote", "first", "--from", "second", status=1)
    assert in_use.version("first") == version


def test_a_fresh_build_passes_the_gate_and_a_stale_one_does_not(built, cli):
    assert "is now in use" in cli("promote", "second", "--from", "first")
    assert "no difference beyond chance" in cli("compare", "first", "second@production")
    built.set("experiments.second.train.steps", 41)
    assert "it is stale" in cli("promote", "second", status=1)


@pytest.mark.routine
def test_the_model_in_use_outlives_its_build_and_travels(built, cli, tmp_path, monkeypatch):
    (built.root / "notes.txt").write_text("staged")
    built.run("git", "add", "notes.txt")
    head, latest = built.run("git", "rev-parse", "HEAD").stdout, in_use.version("first")
    assert "in use" not in cli("show")
    cli("promote", "first", "--force")
    cli("promote", "first", "--from", "second", "--force")
    assert built.run("git", "status", "--short").stdout == "A  notes.txt\n?? production/\n"
    assert built.run("git", "rev-parse", "HEAD").stdout == head
    assert f"model {in_use.latest_version('second')}, built as second, is in use since" in cli("show")
    assert (kind(tensorrail.load("first")), kind(tensorrail.load("first", latest=True))) == (
        "dense",
        "linear",
    )

    built.run("dvc", "remote", "add", "--default", "storage", tmp_path / "remote")
    built.commit()
    revisions = [("HEAD", False), ("HEAD", True), ("HEAD~", False)]
    assert [kind(tensorrail.load("first", *each)) for each in revisions] == ["dense", "linear", "linear"]
    cli("remove", "second")
    built.commit()
    built.run("dvc", "gc", "--workspace", "--force")
    built.run("dvc", "push")
    built.run("git", "clone", ".", clone := tmp_path / "clone")
    monkeypatch.chdir(clone)
    with pytest.raises(UserError, match="missing or damaged; restore it with `dvc pull"):
        tensorrail.load("first")
    built.run("dvc", "--cd", clone, "pull")
    shutil.rmtree(clone / "models")
    assert kind(tensorrail.load("first")) == "dense"
    assert f"to {latest}" in cli("rollback", "first")
    assert kind(tensorrail.load("first")) == "linear"
    assert "no earlier model" in cli("rollback", "first", status=1)
    assert "promoted models" in cli("remove", "first")
    assert not (clone / "production").exists()


def test_a_reader_never_mixes_versions(built, cli):
    kinds = {in_use.version("first"): "linear", in_use.version("second"): "dense"}

    def switch():
        cli("promote", "first", "--force")
        for _ in range(2):
            cli("promote", "first", "--from", "second", "--force")
            cli("rollback", "first")

    with ThreadPoolExecutor(1) as pool:
        switching, found = pool.submit(switch), set()
        while not switching.done():
            version, predictor = in_use.load_with_version("first")
            found.add((version, kind(predictor)))
        switching.result()
    assert found and found <= set(kinds.items())


def test_a_build_that_lands_during_a_load_is_read_again(built, cli, monkeypatch):
    load = Predictor.load

    def load_then_rebuild(folder):
        monkeypatch.setattr(Predictor, "load", load)
        predictor = load(folder)
        shutil.rmtree(folder)
        shutil.copytree(folder.with_name("second"), folder)
        return predictor

    monkeypatch.setattr(Predictor, "load", load_then_rebuild)
    version, predictor = in_use.load_with_version("first")
    assert (version, kind(predictor)) == (in_use.version("second"), "dense")


@pytest.mark.routine
def test_a_killed_promotion_leaves_the_old_model_or_the_new(built, cli, tmp_path, monkeypatch):
    cli("promote", "first", "--force")
    old, new = in_use.version("first"), in_use.version("second")
    arguments = "first", "--from", "second", "--force"
    built.run("python", Path(__file__).with_name("kills.py"), tmp_path / "killed", 26, *arguments)
    found = []
    for copy in sorted((tmp_path / "killed").iterdir()):
        monkeypatch.chdir(copy)
        found.append(in_use.version("first"))
        assert store.is_intact("first", found[-1])
        cli("promote", *arguments)
        assert [entry.version for entry in read_history("first").kept] == [old, new]
        assert len(list((copy / "production/first").iterdir())) == 7
    assert len(found) > 3 and set(found) == {old, new}


def test_a_model_past_the_last_step_back_is_deleted(built, cli, monkeypatch):
    monkeypatch.setattr(history, "STEPS_BACK", 1)
    cli("promote", "first", "--force")
    (built.root / "production/first/notes.txt").write_text("mine")
    for _ in range(2):
        shutil.rmtree(built.root / "models/first")
        shutil.copytree(built.root / "models/second", built.root / "models/first")
        (built.root / "models/first/note.json").write_text(str(in_use.version("first")))
        seal(built.root / "models/first")
        assert "forced, though it is stale" in cli("promote", "first", "--force")
    versions = [entry.version for entry in read_history("first").entries]
    kept = {path.name.removesuffix(".dvc") for path in (built.root / "production/first").iterdir()}
    assert kept == {*versions[1:], ".gitignore", ".gitattributes", "decisions.jsonl", "notes.txt"}
    assert "promoted without its data" in cli("compare", "second", "first@production", status=1)


def test_mistakes_get_one_line(built, cli):
    assert "did you mean 'first'" in cli("promote", "frist", "--from", "second", status=1)
    assert "no model in use" in cli("rollback", "first", status=1)
    assert "no model in use" in cli("compare", "first", "first@production", status=1)
    assert "after the @" in cli("compare", "first@", "second", status=1)
    assert not (built.root / "production").exists()
    (built.root / "production/first").mkdir(parents=True)
    (built.root / "production/first/decisions.jsonl").write_text("<<<<<<< HEAD\n")
    assert "line 1, is damaged or has a merge conflict" in cli("export", "first", "out", status=1)


def test_a_rollback_goes_a_step_at_a_time_within_the_models_that_are_kept():
    def entry(action, number, before):
        versions = {"version": f"{number:012}", "in_use_before": f"{before:012}"}
        return Entry(action=action, experiment="first", reason="", **versions)

    entries = [entry("promoted", number, number - 1) for number in range(1, 31)]
    entries += [entry("rolled back", 29, 30), entry("refused", 31, 29), entry("rolled back", 28, 29)]
    record = History(entries)
    assert [int(each.version) for each in record.kept] == list(range(10, 29))
    fates = [record.fate(f"{number:012}") for number in (27, 28, 30, 32)]
    assert fates == ["set aside", "in use", "rolled back", "waiting"]
