"""The default blend of a table."""

import inspect
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import table_dataset
from tensorrail.errors import UserError
from tensorrail.models.learning import learn
from tensorrail.models.tables import growing
from tensorrail.models.training import checkpoints
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.experiment import Experiment
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.defaults import Defaults
from tensorrail.tasks.preparation import prepare
from tensorrail.tasks.report import build_report


def flowers(rows=500):
    """Three classes, two of which overlap."""
    random = np.random.default_rng(0)
    kinds = random.integers(3, size=rows)
    inputs = {
        name: random.normal(size * kinds**2, 1) for name, size in (("petal", 1), ("stem", 0.3), ("leaf", 0))
    }
    return prepare(table_dataset(inputs, kinds, "classification", "kind"), Split(), Normalize())


def build(folder, saved=None):
    dataset = flowers()
    sections = Defaults.of("classification")().settings(dataset, None)[1]
    sections["train"] |= {"steps": 200, "batch_size": 128}
    experiment = Experiment(dataset="flowers", evaluate={}, **sections)
    model = learn(dataset, list_cases(dataset, experiment.window), experiment, {}, saved, title="flowers")
    model.save(folder)
    return model


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blend") / "model"
    return build(folder), (folder / "SHA256SUMS").read_text()


def test_it_is_no_worse_than_any_member_and_the_one_that_predicts_saw_every_row(whole):
    model, members = whole[0], whole[0].card.members
    assert model.card.validation["log_loss"] <= min(each.validation["log_loss"] for each in members.values())
    assert all(model.final.members[name] is not member for name, member in model.members.items())


def test_a_member_that_is_plainly_losing_stops_early_and_is_not_kept(trained):
    size = np.linspace(0, 9, 300)
    members = {"trees": {"kind": "trees", "rounds": 99}, "stumps": {"kind": "forest", "leaves": 2}}
    model, _, _ = trained(
        table_dataset({"size": size}, np.sin(size), "regression", "y"),
        {"kind": "blend", "members": members},
        {"folds": 5},
    )
    stumps = model.card.members["stumps"]
    assert (stumps.curves.steps, stumps.weight) == ([6], 0) and list(model.members) == ["trees"]


def test_a_run_that_is_cut_short_again_and_again_ends_with_the_same_bytes(
    whole, tmp_path, monkeypatch, capsys
):
    saves = []

    def save_and_stop(self, save):
        save()
        saves.append(isinstance(inspect.getclosurevars(save).nonlocals["run"], growing.Growth))
        if saves.count(saves[-1]) == 2:  # The second of the trees, and the second of the network.
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints.Pace, "when_due", save_and_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            build(tmp_path / "model", tmp_path / "checkpoints")
    build(tmp_path / "model", tmp_path / "checkpoints")
    printed = capsys.readouterr().out
    assert "(trees): resuming from 20 rounds" in printed and "(network): resuming from step" in printed
    assert (tmp_path / "model/SHA256SUMS").read_text() == whole[1]


def test_another_number_of_cores_gives_the_same_bytes(whole, tmp_path):
    script = (
        "import runpy, sys, pathlib, tensorrail.process as process; process.claim();"
        "runpy.run_path(sys.argv[1])['build'](pathlib.Path(sys.argv[2]))"
    )
    threads = {"TENSORRAIL_THREADS": "1" if growing.THREADS > 1 else "3"}
    subprocess.run(
        [sys.executable, "-c", script, __file__, tmp_path / "model"], env=os.environ | threads, check=True
    )
    assert (tmp_path / "model/SHA256SUMS").read_text() == whole[1]


@pytest.mark.parametrize(
    ("loss", "costs", "share"), [("absolute", {}, 0.5), ("asymmetric", {"too_low_cost": 9.0}, 0.9)]
)
def test_trees_follow_the_loss(trained, loss, costs, share):
    random = np.random.default_rng(0)
    size = random.normal(size=3000)
    data = table_dataset({"size": size}, size + random.exponential(size=3000), "regression", "y")
    model, dataset, windows = trained(data, {"kind": "trees", "depth": 2}, {"loss": loss, **costs})
    below = dataset.targets[windows.test] < model.answer_cases(dataset, windows.test)
    assert below.mean() == pytest.approx(share, abs=0.06)


def test_a_network_needs_a_length_and_trees_no_loss_of_your_own():
    block = {"dataset": "it", "window": {}, "evaluate": {}}
    with pytest.raises(ValueError, match="give either steps or epochs"):
        Experiment(model={"kind": "tabular"}, train={}, **block)
    with pytest.raises(ValueError, match="trees can't train on your own loss"):
        Experiment(model={"kind": "trees"}, train={"loss": "custom/loss.py"}, **block)


def test_any_member_can_train_by_folds_and_is_scored_on_rows_that_it_left_out(trained):
    """Enough weights to learn noise by heart, which only honest folds would not reward."""
    random = np.random.default_rng(0)
    noise = table_dataset(
        {f"x{at}": random.normal(size=120) for at in range(90)}, random.normal(size=120), "regression", "y"
    )
    model, dataset, windows = trained(
        noise, {"kind": "linear"}, {"steps": 150, "learning_rate": 0.05, "folds": 2}
    )
    seen = windows.validation
    assert np.std(model.answer_cases(dataset, seen) - dataset.targets[seen]) < 0.7
    assert model.card.validation["rmse"] > 1


def test_the_refit_learns_a_category_that_came_last_and_the_scored_model_does_not(trained):
    shops = pd.Series(["old", "other"] * 90 + ["new"] * 20, dtype="str")
    data = table_dataset(
        {"shop": shops}, shops.map({"old": 1.0, "other": 2.0, "new": 9.0}), "regression", "y"
    )
    model, _, _ = trained(
        replace(data, times=np.arange(200.0)), {"kind": "forest", "trees": 5}, {"refit": True}
    )
    assert model.predict(pd.DataFrame({"shop": ["new", "old"]})).prediction.tolist() == pytest.approx([9, 1])
    assert model.answer_cases(data, np.array([199])) <= 2.001


def test_means_of_the_target_give_the_folds_nothing_to_learn_from_coin_flips(trained):
    random, chances = np.random.default_rng(0), [0.7] + [0.02] * 15
    inputs = {
        f"c{at}": pd.Series(random.choice(list("abcdefghijklmnop"), 3000, p=chances)) for at in range(10)
    }
    data = table_dataset(inputs, random.integers(2, size=3000), "classification", "y")
    assert trained(data, {"kind": "trees"}, {"folds": 5})[0].card.validation["roc_auc"] < 0.54


def test_a_category_with_many_values_tells_of_every_class(trained):
    products = np.random.default_rng(0).integers(200, size=2400)
    data = table_dataset({"product": pd.Series(products.astype(str))}, products % 40, "classification", "y")
    model, dataset, windows = trained(data, {"kind": "ridge"}, {})
    assert (
        model.answer_cases(dataset, windows.test).argmax(axis=1) == dataset.targets[windows.test]
    ).mean() > 0.95


def test_a_trend_in_time_is_carried_on_and_its_intervals_hold(trained):
    random, days = np.random.default_rng(0), np.arange(1500.0)
    data = table_dataset({"day": days}, 100 + 0.03 * days + random.normal(size=1500), "regression", "y")
    members = {kind: {"kind": kind} for kind in ("trees", "ridge")}
    model, dataset, windows = trained(
        replace(data, times=days), {"kind": "blend", "members": members}, {"folds": 5}
    )
    scores = build_report(model, dataset, windows, Evaluate()).metrics["test"]
    assert scores["rmse"] < 1.2 and 0.7 < scores["coverage_80"] < 0.9


def test_a_date_that_parts_the_classes_is_a_leak():
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).permutation(300)
    data = table_dataset(
        {"seen": days, "age": np.arange(300.0) % 7}, days < days.max() - 90, "classification", "y"
    )
    with pytest.raises(UserError, match="'seen' gives the target away: each class has dates of its own"):
        prepare(data, Split(), Normalize())
