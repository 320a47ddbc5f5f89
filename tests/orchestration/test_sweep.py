"""Whole sweeps, with real Dask, Prefect, DVC and TensorFlow."""

import csv
import json
import re
import shutil
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import fmean

import psutil
import pytest

import tensorrail

# Added to a copy of the trainer: it notes each training, and holds it while there is a gate.
WATCHED = """
def _answer(request, _answer=_answer):
    import pathlib, psutil, time
    control, train = pathlib.Path({control!r}), json.loads(request)["train"]
    with (control / "trace").open("a") as trace:
        worker = psutil.Process().parent().ppid()
        print(train["learning_rate"], train["seed"], os.getpid(), worker, file=trace)
    while (control / f"gate-{{train['learning_rate']}}").exists():
        time.sleep(0.05)
    return _answer(request)


"""
TRAINER = "control/tensorrail/orchestration/sweeps/trainer.py"
WITHOUT_PROJECT = "import sys; sys.modules.update(tensorrail=None, pipelines=None, prefect=None)"
DEPLOYED = """
from tensorrail.orchestration.server import server_for_run
with server_for_run():
    from prefect.artifacts import Artifact
    from pipelines.sweep import sweep_flow
    refusal = sweep_flow("first", ["train.steps=1"], scheduler="--preload=x", return_state=True)
    print(refusal.name, refusal.message)
    sweep_flow("first", ["train.learning_rate=0.01..0.1"], trials=2, scheduler={address!r})
    print(Artifact.get("sweep-first").data, Artifact.get("sweep-plot-first").data[:40])
"""


@pytest.fixture
def work(toy, workspace):
    """The real stages and a copy of the library, driven with the toy's means for background commands."""
    work = type(toy)(workspace)
    (work / "control").mkdir()
    (work / "control/trace").touch()
    shutil.copytree(Path(tensorrail.__file__).parent, work / "control/tensorrail")
    work.env["PYTHONPATH"] = str(work / "control")
    work.edit(TRAINER, "def main(", WATCHED.format(control=str(work / "control")) + "def main(")
    return work


def trainings(work):
    """(rate, seed, trainer's process, worker's process) of each training that has started."""
    return [
        tuple(map(json.loads, line.split())) for line in (work / "control/trace").read_text().splitlines()
    ]


def table(work):
    with (work / "reports/first/sweep/trials.csv").open() as file:
        return list(csv.DictReader(file))


def is_over(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def own_cluster(work, folder):
    """A scheduler's address and two workers, each in an empty folder and unable to import the project."""
    with ExitStack() as stack:

        def start(name, *arguments):
            (folder / name).mkdir()
            options = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = subprocess.Popen(
                ["dask", *arguments, *options, "--preload", WITHOUT_PROJECT],
                cwd=folder / name,
                env=work.env | {"DASK_TEMPORARY_DIRECTORY": str(folder / name), "PYTHONPATH": ""},
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        contact = folder / "scheduler.json"
        start("scheduler", "scheduler", "--port=0", f"--scheduler-file={contact}")
        worker = "worker", "--no-nanny", "--nthreads=1", f"--scheduler-file={contact}"
        workers = [start(name, *worker) for name in ("one", "two")]
        work.wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield json.loads(contact.read_text())["address"], workers


def test_an_interrupted_sweep_resumes_and_its_winner_is_reproduced_exactly(work):
    work.edit("params.yaml", "steps: 40}", "steps: 40}  # A comment to keep.")
    before = (work / "params.yaml").read_text()
    command = "tensorrail", "sweep", "first", "train.learning_rate=0.001,1e9,0.2", "--seeds=2", "--jobs=1"
    (gate := work / "control/gate-0.2").touch()
    with work.background(*command, "--apply") as sweep:
        work.wait_until(lambda: "[4/6]" in sweep.output() or sweep.poll() is not None)
        assert sweep.poll() is None, sweep.output()
        sockets = psutil.Process(sweep.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
        assert "running already" in work.run(*command, code=1)
        sweep.kill()
    work.wait_until(lambda: not work.processes() and all(is_over(pid) for _, _, pid, _ in trainings(work)))
    assert (work / "params.yaml").read_text() == before

    gate.unlink()
    output = work.run(*command, "--apply")
    counts = Counter((rate, seed) for rate, seed, _, _ in trainings(work))
    assert [counts[rate, seed] for rate in (0.001, 1e9) for seed in (1, 2)] == [1, 1, 1, 1]
    assert output.count("from an earlier sweep") == 4
    assert "Warning" not in output

    rows = table(work)
    assert [(row["rank"], row["trial"], row["seed"]) for row in rows] == [
        (rank, trial, seed) for rank, trial in [("1", "3"), ("2", "1"), ("failed", "2")] for seed in "12"
    ]
    assert "train.learning_rate" in rows[-1]["error"]
    assert f"rmse {fmean(float(row['rmse']) for row in rows[:2]):.5g}: train.learning_rate=0.2" in output
    assert (work / "reports/first/sweep/trials.png").read_bytes().startswith(b"\x89PNG")
    assert (work / "params.yaml").read_text() == before.replace("learning_rate: 0.1,", "learning_rate: 0.2,")

    work.run("dvc", "repro", "evaluate@first")
    validation = json.loads((work / "reports/first/metrics.json").read_bytes())["validation"]
    assert (validation["rmse"], validation["mae"]) == (float(rows[0]["rmse"]), float(rows[0]["mae"]))


@pytest.mark.routine
def test_a_cluster_survives_a_killed_worker_and_never_runs_old_code(work, tmp_path):
    rates = [0.01, 0.02, 0.03, 0.04, 0.05]
    gates = [work / f"control/gate-{rate}" for rate in rates]
    for gate in gates:
        gate.touch()
    with own_cluster(work, tmp_path) as (address, (doomed, survivor)):
        grid = f"train.learning_rate={','.join(map(str, rates))}"
        with work.background("tensorrail", "sweep", "first", grid, "--scheduler", address) as sweep:
            work.wait_until(lambda: len(trainings(work)) == 2 or sweep.poll() is not None)
            assert sweep.poll() is None, sweep.output()
            doomed.kill()
            [(lost, orphan)] = [
                (rate, pid) for rate, _, pid, worker in trainings(work) if worker == doomed.pid
            ]
            work.wait_until(lambda: is_over(orphan))
            for gate in gates:
                gate.unlink()
            assert sweep.wait(120) == 0, sweep.output()

        assert sorted(float(row["train.learning_rate"]) for row in table(work)) == rates
        assert not any(row["error"] for row in table(work))
        assert re.findall(r"\[(\d)/5]", sweep.output()) == list("12345")
        assert sorted(rate for rate, *_ in trainings(work)) == sorted([*rates, lost])
        [trainer] = {pid for _, _, pid, worker in trainings(work) if worker == survivor.pid}
        assert is_over(trainer)
        assert not list((tmp_path / "two").rglob("*.npy"))

        work.edit(TRAINER, "return _answer(request)", "return {'scores': {'rmse': 0.125}}")
        output = work.python(DEPLOYED.format(address=address))
        assert [row["rmse"] for row in table(work)] == ["0.125", "0.125"]
        assert output.startswith("Failed --scheduler should be an address")
        assert "| 0.125 |" in output and "data:image/png" in output


def test_a_mistake_is_refused_before_any_work(work):
    slow = "{'prefect', 'distributed', 'optuna', 'tensorflow', 'dvc'} & set(sys.modules)"
    arguments = ["sweep", "first", "train.learning_rate=0.1,-1"]
    code = f"import sys; from tensorrail.cli.main import main; print(main({arguments}), {slow})"
    assert work.run("python", "-c", code).splitlines() == [
        "1 set()",
        "error: experiments.first.train.learning_rate: should be greater than 0, found -1",
    ]
    assert not (work / "data/stamps").exists()


def test_a_setting_that_does_not_suit_the_data_is_refused_before_any_trial(work):
    output = work.run("tensorrail", "sweep", "first", "train.loss=squared,binary_cross_entropy", code=1)
    assert output.splitlines()[-1].startswith("error: train.loss: binary_cross_entropy does not suit")
    assert not trainings(work)


MODEL = """
import keras
from shapes import depth

def build(input_shape, outputs, units=1):
    hidden = [keras.layers.Dense(units, "tanh") for _ in range(depth)]
    return keras.Sequential([keras.Input(input_shape), *hidden, keras.layers.Dense(outputs)])
"""


@pytest.mark.routine
def test_the_users_model_is_swept_by_its_own_keys_and_ranked_by_the_chosen_metric(work):
    (work / "custom/mine.py").write_text(MODEL)
    (work / "custom/shapes.py").write_text("depth = 1\n")
    work.edit("params.yaml", "{kind: linear}", "{kind: python, path: custom/mine.py}")
    work.edit("params.yaml", "evaluate: {}", "evaluate: {metric: mae}")
    output = work.run("tensorrail", "sweep", "first", "model.units=2,8", "--jobs=1", "--apply")
    best, other = table(work)
    assert float(best["mae"]) < float(other["mae"])
    assert f"validation mae {float(best['mae']):.5g}: model.units={best['model.units']}" in output
    work.run("dvc", "repro", "evaluate@first")
    validation = json.loads((work / "reports/first/metrics.json").read_bytes())["validation"]
    assert validation["mae"] == float(best["mae"])


@pytest.mark.routine
def test_a_member_of_a_tables_blend_is_swept_and_the_winner_is_reproduced(work):
    blend = "{kind: blend, members: {trees: {kind: trees, rounds: 30}, ridge: {kind: ridge}}}"
    work.edit("params.yaml", "{kind: linear}", blend)
    work.run("tensorrail", "sweep", "first", "model.members.trees.depth=1,4", "--jobs=1", "--apply")
    best, other = table(work)
    assert {best["model.members.trees.depth"], other["model.members.trees.depth"]} == {"1", "4"}
    work.run("dvc", "repro", "evaluate@first")
    validation = json.loads((work / "reports/first/metrics.json").read_bytes())["validation"]
    assert validation["rmse"] == float(best["rmse"])
