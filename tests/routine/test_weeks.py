"""Weeks of rounds through `tensorrail update`, with what goes wrong in practice."""

import io
import itertools
import json
import random
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from tensorrail.production import store
from tensorrail.production.history import read_history
from tensorrail.production.in_use import latest_version
from tensorrail.production.monitoring.live import live_score
from tensorrail.production.monitoring.record import read_answers, read_issues

pytestmark = pytest.mark.routine
START = 280  # Days of history before the first week.
# What a round prints as it goes. Timed from its start alone, most kills would fall in an import.
STEPS = ["", " data.", "started ingest", "started normalize", "started train", "started evaluate"]
STEPS += ["done    evaluate", "in use", "forecast after", "the report is"]
FORECAST = Path("production/sales/latest/forecast.csv")


def sales(week, raised_from=99):
    """The history up to the end of `week`. From the week `raised_from`, sales are 80 higher."""
    days = np.arange(START + 7 * week)
    noise = np.random.default_rng(1).normal(0, 3, 1000)[days]
    amount = 100 + 20 * np.sin(days * 2 * np.pi / 7) + noise + 80 * (days >= START + 7 * (raised_from - 1))
    dates = pd.date_range("2025-01-06", periods=len(days)).strftime("%Y-%m-%d")
    return pd.DataFrame({"day": dates, "amount": amount.round(2)})


def add_sales(work, cli, place, *options):
    cli("add", "sales", place, "--horizon=7", "--no-pretrained", *options)
    work.set("experiments.sales.model", {"kind": "theta"})


def experiments(work):
    return work.run("git", "for-each-ref", "--format=%(refname:lstrip=4)", "refs/exps").stdout.split()


def users_git(work):
    commands = "rev-parse HEAD", "branch", "ls-files --stage", "stash list"
    return [work.run("git", *command.split()).stdout for command in commands]


def test_twelve_weeks_of_a_series(work, cli, server, tmp_path):
    server.text = sales(0).to_csv(index=False)
    add_sales(work, cli, server.url)
    work.run("dvc", "repro")
    work.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    work.commit()
    Path("notes.txt").write_text("staged")
    work.run("git", "add", "notes.txt")
    before, first, said, forecasts = users_git(work), latest_version("sales"), {}, []

    for week in range(1, 13):
        frame, server.status = sales(week, raised_from=10), 503 if week == 5 else 200
        if week == 7:  # The week's rows come in cents.
            frame.loc[len(frame) - 7 :, "amount"] *= 100
        server.text = frame.to_csv(index=False)[: 2000 if week == 3 else None]
        said[week] = cli("update", status=1 if week in (3, 7) else 0)
        forecasts.append(FORECAST.read_text())
        assert (forecasts[-1] in forecasts[:-1]) == (week in (3, 5, 7)), said[week]

    assert f"model {first} is in use, as it was there before the first round" in said[1]
    assert "cut off" in said[3]
    assert "failed with status 503" in said[5]
    assert "the scale of 'amount' jumped" in said[7]
    assert [week for week in range(1, 11) if "Drift: 'amount'" in said[week]] == [10]
    assert [week for week in range(1, 11) if "That is worse than the backtest" in said[week]] == [10]

    issued = pd.concat(pd.read_csv(io.StringIO(text)) for text in dict.fromkeys(forecasts))
    scored, live = issued.merge(frame, on="day"), live_score("sales").figures
    assert live["cases"] == len(scored) == 8 * 7
    assert live["live"]["mae"] == pytest.approx((scored["median"] - scored.amount).abs().mean(), rel=1e-5)
    assert live["live"]["bias"] == pytest.approx(scored.forecast.sum() / scored.amount.sum() - 1, rel=1e-4)

    recorded = experiments(work)
    assert "Nothing changed" in cli("update")
    assert (experiments(work), len(recorded), len(read_issues("sales"))) == (recorded, 9, 9)
    assert users_git(work) == before

    work.commit()
    work.run("dvc", "push")
    work.run("git", "clone", ".", tmp_path / "colleague")
    colleague = type(work)(tmp_path / "colleague")
    colleague.run("dvc", "pull")
    assert colleague.run("tensorrail", "score", "sales").stdout == cli("score", "sales")


def test_a_table_whose_labels_arrive_late(work, cli, tmp_path):
    numbers = np.random.default_rng(2)
    people = pd.DataFrame(
        {"id": [f"c{n:04}" for n in range(1000)], "spend": numbers.normal(size=1000).round(3)}
    )
    people["left"] = np.where(people.spend + numbers.normal(0, 0.5, 1000) > 0, "yes", "no")
    people["age"] = numbers.integers(20, 70, 1000)
    batches = [people[start : start + 100] for start in range(600, 1000, 100)]
    labels, batch = tmp_path / "labels.csv", tmp_path / "batch.csv"
    people[:600].to_csv(labels, index=False)
    batches[0].drop(columns="left").to_csv(batch, index=False)
    cli("add", "churn", labels, "--target=left", "--id=id")
    cli("add", "churn", labels, "--append", "--follow")
    cli("add", "churn", batch, "--predict", "--follow")
    work.set("experiments.churn.model", {"kind": "linear"})
    work.set("experiments.churn.train", {"steps": 100, "learning_rate": 0.1})
    output, issued = Path("production/churn/latest/predictions.csv"), []

    for week, new in enumerate(batches):
        new.drop(columns="left").to_csv(batch, index=False)
        if week >= 2:
            batches[week - 2].to_csv(labels, index=False)
        if week == 3:  # A retraining that learns nothing.
            work.set("datasets.churn.source.features", ["age"])
        in_use, said = read_history("churn").in_use, cli("update")
        issued.append(pd.read_csv(output))
        assert issued[-1].id.tolist() == new.id.tolist()
        assert ("Live " in said) == (week >= 2)
    assert "was refused" in said
    assert read_issues("churn")[-1].model == in_use != latest_version("churn")

    scored, live = pd.concat(issued[:2]).merge(people, on="id"), live_score("churn").figures
    assert (live["cases"], live["waiting"]) == (200, 200)
    assert live["live"]["accuracy"] == pytest.approx((scored.prediction == scored.left).mean())


def test_a_rollback_and_the_last_good_outputs_outlast_rounds(work, cli, tmp_path):
    (export := tmp_path / "export.csv").write_text(sales(0).to_csv(index=False))
    add_sales(work, cli, export, "--follow")
    cli("update")
    first = read_history("sales").in_use
    export.write_text(sales(1).to_csv(index=False))
    assert "is now in use" in cli("update")
    cli("rollback", "sales")
    assert f"was rolled back, so model {first} stays in use" in cli("update")

    def outputs():
        files = (file for folder in ("reports", "production") for file in Path(folder).rglob("*"))
        return {file: file.read_bytes() for file in files if file.is_file()}

    good, stage = outputs(), Path("stages/evaluate.py")
    stage.write_text("raise SystemExit('error: the disk is on fire')")
    assert "evaluate@sales failed: the disk is on fire" in cli("update", status=1)
    assert outputs() == good
    assert "evaluate@sales failed" in cli("update", status=1)

    Path("data/raw/sales.csv").write_text(sales(0)[:50].to_csv(index=False))
    work.set("datasets.sales.refresh", None)
    assert "sales.csv was written over" in cli("update", status=1)
    assert outputs() == good


def killed(work, signs, delay, with_children):
    """Start a round, and kill it `delay` seconds after it prints any of `signs`. False if it ended first."""
    options = {"env": work.environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(["tensorrail", "update"], **options) as running:
        printed = ""
        while not any(sign in printed for sign in signs) and (line := running.stdout.readline()):
            printed += line
        with suppress(subprocess.TimeoutExpired):
            assert running.wait(delay) == 0, printed + running.stdout.read()
            return False
        process = psutil.Process(running.pid)
        for each in [process, *(process.children(recursive=True) if with_children else [])]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        return True


def test_twenty_kills_lose_no_record_and_need_no_clean_up(work, cli, tmp_path):
    (export := tmp_path / "export.csv").write_text(sales(0).to_csv(index=False))
    add_sales(work, cli, export, "--follow")
    work.commit()
    cli("update")
    chance, week, kills, kept, before = random.Random(3), 1, 0, {}, users_git(work)

    for step in itertools.cycle(range(len(STEPS))):
        if kills == 20:
            break
        week += step == 0 and kills > 0 and sales(week).day.iloc[-1] == read_issues("sales")[-1].origin
        export.write_text(sales(week).to_csv(index=False))
        kills += killed(work, STEPS[step:], chance.uniform(0, 0.6), with_children=chance.random() < 0.5)
        history = read_history("sales")
        assert store.is_intact("sales", history.in_use)
        now = {issue.id: (issue, read_answers("sales", issue).to_csv()) for issue in read_issues("sales")}
        now |= dict(enumerate(history.entries))
        assert kept.items() <= now.items()
        kept = now

    export.write_text(sales(week).to_csv(index=False))
    cli("update")
    assert [issue.origin for issue in read_issues("sales")] == [
        sales(n).day.iloc[-1] for n in range(week + 1)
    ]
    assert "Nothing changed" in cli("update")
    assert json.loads(work.run("dvc", "status", "--json").stdout) == {}
    assert users_git(work) == before
