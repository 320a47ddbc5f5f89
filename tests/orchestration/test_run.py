import signal
import socket
import sqlite3
from contextlib import closing

import pytest

TRAINS = {"train@small", "train@large"}


def recorded_tasks(toy):
    with closing(sqlite3.connect(toy / ".tensorrail/prefect/prefect.db")) as database:
        return dict(database.execute("select name, state_name from task_run order by created"))


def test_a_failure_stops_only_what_depends_on_it(toy):
    (toy / "control/train@small.fail").write_text("error: the loss is not finite\n")
    output = toy.run("tensorrail", "run", code=1)
    assert output.endswith("error: train@small failed: the loss is not finite\n")
    assert "Traceback" not in output
    states = {line.split()[0]: line.split()[-1] for line in output.splitlines()}
    assert (states["small"], states["large"]) == ("stale", "fresh")
    assert recorded_tasks(toy) == {
        "data/raw/sales.csv.dvc": "Cached",
        "ingest@sales": "Completed",
        "train@small": "Failed",
        "evaluate@small": "NotReady",
        "train@large": "Completed",
        "evaluate@large": "Completed",
    }
    assert toy.processes() == []


def test_with_nothing_to_do_it_starts_no_server(toy):
    toy.run("dvc", "repro")
    output = toy.run("tensorrail", "run", "large")
    assert "Nothing to do" in output
    assert "large" in output
    assert "small" not in output
    assert not (toy / ".tensorrail/prefect").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [(["smal"], "'small'"), (["--", "--force"], "'--force'"), (["--jobs", "0"], "at least 1")],
)
def test_bad_arguments_get_one_line(toy, words, message):
    (line,) = toy.run("tensorrail", "run", *words, code=1).splitlines()
    assert message in line
    assert toy.started() == []


def test_a_mistake_in_the_settings_gets_one_line_before_any_work(toy):
    toy.edit("params.yaml", "steps: 2", "steps: 10,000")
    (line,) = toy.run("tensorrail", "run", code=1).splitlines()
    assert line.startswith("error: experiments.large.train: ")
    assert toy.started() == []


def test_a_server_that_is_down_gets_one_line(toy):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        toy.env["PREFECT_API_URL"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        assert "check PREFECT_API_URL" in toy.run("tensorrail", "run", code=1).splitlines()[-1]


@pytest.mark.routine
def test_runs_never_overlap_and_outlive_no_interruption(toy):
    for stage in TRAINS:
        (toy / f"control/{stage}.hold").touch()
    with toy.background("tensorrail", "run", "--jobs", "2") as first:
        toy.wait_until(lambda: set(toy.started()) >= TRAINS)
        assert "Unable to acquire lock" in toy.run("dvc", "repro", code=255)
        with toy.background("tensorrail", "run", "--jobs", "2") as second:
            toy.wait_until(lambda: "Waiting for another run" in second.output())
            assert len(toy.started()) == 3
            first.kill()
            toy.wait_until(lambda: toy.started().count("train@large") == 2)
            (toy / "control/train@small.hold").unlink()
            toy.wait_until(lambda: "done    evaluate@small" in second.output())
            toy.wait_until(lambda: "Running" in recorded_states(toy))
            second.send_signal(signal.SIGINT)
            assert second.wait() == 130
            assert "Traceback" not in second.output()
    toy.wait_until(lambda: not toy.processes())
    (toy / "control/train@large.hold").unlink()
    before = len(toy.started())
    toy.run("tensorrail", "run")
    assert toy.started()[before:] == ["train@large", "evaluate@large"]
    assert toy.started().count("ingest@sales") == 1
    assert "up to date" in toy.run("dvc", "status")


def recorded_states(toy):
    try:
        return recorded_tasks(toy).values()
    except sqlite3.OperationalError:  # The server is still making its tables.
        return []
