"""The record, `score` and `report` in a real workspace."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tensorrail.cli.main import main
from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals import open_pipeline
from tensorrail.production import in_use, promotion
from tensorrail.production.monitoring import record, truth
from tensorrail.production.monitoring.drift import drift
from tensorrail.production.monitoring.issuing import issue
from tensorrail.production.monitoring.live import live_score, why_unscored
from tensorrail.production.monitoring.page import summary_markdown, write_report
from tensorrail.settings.dataset import TableSource

PARAMS = """\
datasets:
  sales:
    source: {kind: series, path: sales.csv, time: day, target: sold, group: shop}
    split: {}
    normalize: {}
  homes:
    source: {kind: table, path: homes.csv, target: price, id: id, predict: new.csv}
    split: {}
    normalize: {}
experiments:
  sales:
    dataset: sales
    window: {length: 56, horizon: 7, season: 7, padded: true}
    model: {kind: theta}
    train: {}
    evaluate: {}
  homes:
    dataset: homes
    window: {}
    model: {kind: linear}
    train: {optimizer: sgd, learning_rate: 0.1, steps: 60}
    evaluate: {}
"""
RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-01", periods=300)
SALES = pd.concat(
    pd.DataFrame(
        {"day": DAYS, "shop": shop, "sold": RANDOM.normal(100 + 20 * (DAYS.day_of_week > 4), 5).round()}
    )
    for shop in ("007", "<b>mall</b>")
)
HOMES = pd.DataFrame({"id": [f"H{number}" for number in range(600)], "area": RANDOM.uniform(30, 200, 600)})
HOMES = HOMES.assign(price=3 * HOMES.area + RANDOM.normal(0, 10, 600)).round(2)


@pytest.fixture(scope="module")
def _promoted(new_workspace):
    workspace = new_workspace(PARAMS)
    SALES.loc[SALES.index < 250].to_csv(workspace.root / "sales.csv", index=False)
    HOMES[:400].to_csv(workspace.root / "homes.csv", index=False)
    workspace.build()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(workspace.root)
        assert "Not issued" in write_report("sales").read_text()
        assert promotion.promote("sales").passed and promotion.promote("homes").passed
    workspace.commit()
    return workspace


@pytest.fixture
def here(_promoted, tmp_path, monkeypatch):
    workspace = _promoted.copy(tmp_path / "work")
    monkeypatch.chdir(workspace.root)
    return workspace


def predict(rows):
    rows[["id", "area"]].to_csv("new.csv", index=False)
    return issue("homes")


@pytest.mark.routine
def test_the_live_score_of_a_series_is_that_of_its_forecasts_and_a_break_is_named(here, capsys):
    sales, issued = SALES.assign(sold=SALES.sold * np.where(SALES.index >= 271, 2, 1)), []
    for days in range(250, 280, 7):
        sales.loc[sales.index < days].to_csv("sales.csv", index=False)
        issued.append(pd.read_csv(issue("sales").file, dtype={"shop": str}, parse_dates=["day"]))
        assert ("sold" in drift("sales").moved) == (days == 278)
        live = live_score("sales")
        assert live is None if days == 250 else live.worse == (days == 278)
    both = pd.concat(issued[:-1]).merge(sales.assign(week_before=sales.sold.shift(7).to_numpy()))
    assert live.figures["cases"] == len(both) == 56 and live.figures["waiting"] == 14
    assert live.figures["live"]["mae"] == pytest.approx((both["median"] - both.sold).abs().mean())
    assert live.figures["live"]["bias"] == pytest.approx(both.forecast.sum() / both.sold.sum() - 1)
    assert live.figures["live"]["coverage_80"] == both.sold.between(both.lower_80, both.upper_80).mean()
    assert live.figures["baseline"]["mae"] == pytest.approx((both.week_before - both.sold).abs().mean())
    assert live.figures["backtest"]["mae"] == pytest.approx(here.metrics("sales")["test"]["mae"])

    sales.loc[sales.index < 278].sample(frac=1, random_state=0).to_csv("sales.csv", index=False)
    assert not issue("sales").new and len(record.read_issues("sales")) == 5
    page = write_report("sales").read_text()
    assert "Worse than in testing" in page and "<b>" not in page
    assert all(line.startswith("    ") for line in summary_markdown("sales").splitlines() if "<b>" in line)

    SALES.loc[SALES.index < 250].to_csv("earlier.csv", index=False)
    assert main(["score", "sales", "earlier.csv"]) == 0
    _, on_file, in_backtest, _ = capsys.readouterr().out.splitlines()[1].split()
    assert float(on_file) == pytest.approx(float(in_backtest), rel=0.05)


@pytest.mark.routine
def test_labels_come_late_and_are_revised_and_known_ones_never_count(here):
    answers = pd.read_csv(predict(HOMES[380:500]).file).set_index("id").prediction
    assert live_score("homes") is None and not predict(HOMES[380:500][::-1]).new
    for revision in (0, 100):
        labelled = HOMES[:460].assign(price=HOMES.price + revision)
        labelled.to_csv("homes.csv", index=False)
        live, errors = live_score("homes"), (answers - labelled[400:].set_index("id").price).dropna()
        assert (live.figures["cases"], live.figures["waiting"], live.worse) == (60, 40, bool(revision))
        assert live.figures["live"]["rmse"] == pytest.approx((errors**2).mean() ** 0.5)
    predict(HOMES[500:].query("area > 130"))
    assert drift("homes").moved == ["area", "prediction"]
    with pytest.raises(UserError, match="Nothing was issued"):
        predict(HOMES[500:].assign(area=HOMES.area * 100))
    assert len(record.read_issues("homes")) == 2
    predict(HOMES[:100])
    assert "had a label already" in why_unscored("homes")


@pytest.mark.routine
def test_the_page_keeps_the_model_in_use_apart_from_a_refused_build(here):
    version, score = in_use.version("homes"), here.metrics("homes")["test"]["rmse"]
    here.set("experiments.homes.train.l2", 1)
    here.build("evaluate@homes")
    ruling = promotion.promote("homes")
    assert not ruling.passed
    page = write_report("homes").read_text()
    assert f"{score:.4g}, against" in page and f"Test scores of model {version}, which is in use" in page
    assert f"From the test of model {ruling.version}, which is not in use" in page
    assert "worse than the model in use" in summary_markdown("homes")


@pytest.mark.routine
def test_two_clones_issue_in_one_month_and_git_merges_their_records(here, tmp_path, monkeypatch):
    predict(HOMES[400:500])
    here.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    here.commit()
    here.run("dvc", "push")
    here.run("git", "clone", ".", tmp_path / "clone")
    monkeypatch.chdir((clone := type(here)(tmp_path / "clone")).root)
    clone.run("dvc", "pull", f"production/homes/{in_use.version('homes')}")
    assert predict(HOMES[500:550]).new
    with pytest.raises(UserError, match="dvc pull"):
        live_score("homes")
    monkeypatch.chdir(here.root)
    assert predict(HOMES[550:]).new
    for each in (here, clone):
        each.run("git", "checkout", "new.csv")
        each.commit()
    here.run("dvc", "push")
    clone.run("git", "pull", "--no-rebase", "--no-edit")
    clone.run("dvc", "pull")
    monkeypatch.chdir(clone.root)
    HOMES.to_csv("homes.csv", index=False)
    assert live_score("homes").figures["cases"] == 200
    assert record.read_answers("homes", record.current_issue("homes")).id.iloc[0] == "H550"
    promotion.forget("homes")
    assert not Path("production/homes").exists()


@pytest.mark.routine
def test_true_values_that_roll_out_of_the_export_stay_scored(here):
    for days in (250, 257, 264):
        SALES.loc[SALES.index < days].to_csv("sales.csv", index=False)
        issue("sales")
    before, kept = live_score("sales").figures, Path("production/sales/actuals.jsonl").read_text()
    assert not issue("sales").new and Path("production/sales/actuals.jsonl").read_text() == kept
    SALES.loc[SALES.index >= 271].to_csv("sales.csv", index=False)
    assert before["cases"] == 28 and live_score("sales").figures == before

    predict(HOMES[400:500])
    for revision in (0, 50):
        HOMES[:460].assign(price=HOMES.price + revision).to_csv("homes.csv", index=False)
        issue("homes")
    before = live_score("homes").figures["live"]
    HOMES[:400].to_csv("homes.csv", index=False)
    predict(HOMES[400:460].assign(area=HOMES.area + 9))  # Their labels have been seen, so it does not count.
    assert (after := live_score("homes")).figures["live"] == before and before["rmse"] > 40
    assert "60 predictions can't be scored" in after.summary


@pytest.mark.routine
def test_issuing_goes_on_after_the_id_column_is_renamed(here):
    predict(HOMES[400:500])
    renamed = HOMES.rename(columns={"id": "lot"})
    renamed[:400].to_csv("homes.csv", index=False)
    renamed[500:][["lot", "area"]].to_csv("new.csv", index=False)
    here.set("datasets.homes.source.id", "lot")
    here.build("evaluate@homes")
    assert promotion.promote("homes", force=True).passed
    assert issue("homes").new
    renamed.to_csv("homes.csv", index=False)
    assert live_score("homes").figures["cases"] == 100


@pytest.mark.routine
def test_a_file_over_the_snapshot_is_scored_only_if_a_round_would_take_it(here, capsys):
    issue("sales")
    SALES.loc[SALES.index < 254].to_csv("sales.csv", index=False)
    here.run("git", "rm", "--cached", "--force", "sales.csv")
    here.run("git", "commit", "--message=Move the data to DVC")
    here.run("dvc", "add", "sales.csv")
    recorded = live_score("sales").figures
    SALES.loc[SALES.index < 257].to_csv("sales.csv", index=False)
    assert (recorded["cases"], live_score("sales").figures["cases"]) == (8, 14)
    SALES.assign(sold=SALES.sold * 1000).to_csv("sales.csv", index=False)
    assert live_score("sales").figures == recorded
    assert "as DVC recorded it" in (note := capsys.readouterr().err) and "scale of 'sold' jumped" in note
    Path("sales.csv").write_text("<html>Server error</html>")
    assert live_score("sales").figures == recorded


@pytest.mark.routine
def test_a_kill_before_any_change_loses_nothing_and_needs_no_clean_up(here, tmp_path, monkeypatch):
    predict(HOMES[400:500])
    first = record.place("homes") / record.read_issues("homes")[0].file
    content = first.read_bytes()
    HOMES[500:].to_csv("new.csv", index=False)
    here.run("python", Path(__file__).with_name("killed_issues.py"), tmp_path / "killed", "homes")
    copies = sorted((tmp_path / "killed").iterdir())
    assert len(copies) > 5
    suffix = record.clone_suffix()
    monkeypatch.setattr(record, "clone_suffix", lambda: suffix)
    for copy in copies:
        monkeypatch.chdir(copy)
        assert pd.read_csv(issue("homes").file).id.tolist() == HOMES.id[500:].tolist()
        issues = record.read_issues("homes")
        assert len(issues) == 2 and first.read_bytes() == content
        folder = copy / record.place("homes") / issues[1].file.parent
        with open_pipeline(copy) as pipeline:
            assert not pipeline.differs(folder) and pipeline.is_in_cache(folder)
        assert not list(copy.glob("production/**/*.partial"))


def test_a_file_is_scored_and_a_page_written_for_a_build(built, monkeypatch, capsys):
    monkeypatch.chdir(built.root)
    x = np.linspace(0.1, 0.9, 30)
    pd.DataFrame({"x": x, "y": np.where(x < 0.2, np.nan, 0.1 * x + 1.3)}).to_csv("far.csv", index=False)
    assert main(["score", "first", "far.csv"]) == 0
    text = capsys.readouterr().out
    assert "on 26 true values" in text
    assert float(text.splitlines()[1].split()[1]) == pytest.approx(1, abs=0.02)
    assert main(["score", "first"]) == 0 and "Nothing has been issued" in capsys.readouterr().out
    assert not issue("first").new
    assert main(["report", "first", "--output", "params.yaml"]) == main(["report", "frist"]) == 1
    assert main(["report", "first", "--output", "page.html"]) == 0
    assert "has not been promoted" in Path("page.html").read_text()
    assert promotion.promote("first").passed
    shutil.rmtree("reports")
    assert "Better than a simple rule" in write_report("first").read_text()


def test_true_values_are_read_again_only_when_the_file_has_changed(tmp_path):
    source, file = TableSource(kind="table", path="homes.csv", target="price"), tmp_path / "homes.csv"
    question = record.Question(target="price", keys=["id"], metric="mae", rule="median")
    file.write_text("id,price\nH1,5\nH2,6\n")
    first = truth.values(source, file, question)
    assert truth.values(source, file, question) is first
    file.write_text("id,price\nH1,5\nH2,7\n")
    assert truth.values(source, file, question)[0].actual.tolist() == [5, 7]
